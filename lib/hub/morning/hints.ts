import type { Problem } from '../../core/errors.ts';

/** A query's problem for someone with no command line. `dictionary` names what they have instead. */
export function withoutFlags(problem: Problem, dictionary: string): Problem {
  const reword = (text: string): string =>
    text
      .replace(/'kinenix hub query --(?:list|describe \w+)'/, dictionary)
      .replace("'kinenix hub query v_runs'", 'the view v_runs')
      .replace(/, or [^,]* --timeout/, '')
      .replace(/(?<!\S)--(since|until)\b/g, '$1');
  const { level, message, rootCause, fix } = problem;
  return { level, message: reword(message), rootCause, fix: fix && reword(fix) };
}
