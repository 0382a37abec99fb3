import type { Problem } from '../../core/errors.ts';
import { nearestName } from '../../core/suggest.ts';
import type { ValueMap } from '../../core/value.ts';
import type { CheckedBundle } from '../../flow/check-bundle.ts';
import { hubSecrets } from '../../hub/credentials.ts';
import { Redactor } from '../../records/redaction/redactor.ts';

const KEY_AND_VALUE = /^[-*+][\s*`]{1,16}([^:*`]{1,64})[\s*`]{0,16}:(?:\*\*)?\s*(.+)/;
const WITHOUT_COLON = /^[-*+][\s*`]{1,16}(\w{1,64})[\s*`=]{1,16}([^\s*`:].*)/;
const LONE_PLACEHOLDER = /^`?\$\{[^}]*\}`?$/;
const SECRET_WORDS = ['password', 'secret', 'token', 'authorization'];

/** A redactor that knows every secret which can be known before step 1. */
export function createRedactor(checked: CheckedBundle, variables: ValueMap): Redactor {
  const { bundle, program, findings } = checked;
  const redactor = new Redactor(bundle.config);
  for (const { ownConfig } of program?.files ?? []) {
    if (ownConfig) redactor.learnConfig(ownConfig);
  }
  redactor.learnInside(variables);

  redactor.learnEnvironment(bundle.env);
  redactor.learnEnvironment(bundle.dotenv);
  for (const name of program?.envNames ?? []) {
    redactor.learnSecret([bundle.env[name] ?? null, bundle.dotenv[name] ?? null]);
  }
  redactor.learnSecret(hubSecrets());
  for (const { place } of findings) {
    for (const form of [KEY_AND_VALUE, WITHOUT_COLON]) {
      const [, key, value] = form.exec(place?.source?.trim() ?? '') ?? [];
      if (key && value) learnFromLine(key, value, redactor);
    }
  }
  return redactor;
}

/** A finding quotes its line, whole or in part, and a misspelt `pasword` is a likely finding. */
function learnFromLine(key: string, value: string, redactor: Redactor): void {
  if (LONE_PLACEHOLDER.test(value)) return;
  const meant = key.replace(/[a-z]+/gi, (word) => nearestName(word, SECRET_WORDS) ?? word);
  // Only the page could tell whether typed text is a password.
  const mayBeTyped = nearestName(key.trim(), ['text']) !== undefined;
  if (!mayBeTyped && !redactor.hidesField(key) && !redactor.hidesField(meant)) return;
  redactor.learnSecret([value, value.replace(/^[`"']|[`"']$/g, '')]);
}

export function redactProblem(problem: Problem, redactor: Redactor): Problem {
  const { level, message, place, rootCause, fix } = problem;
  return {
    level,
    message: redactor.text(message),
    place: place && { ...place, source: place.source && redactor.text(place.source) },
    rootCause: rootCause && redactor.text(rootCause),
    fix: fix && redactor.text(fix),
  };
}
