import type { Problem } from '../core/errors.ts';
import { paint, printable } from './terminal.ts';

/** The one printer of errors and warnings. */
export function printProblem(problem: Problem): void {
  const { level, message, place, rootCause, fix } = problem;
  const details: string[] = [];
  if (place) details.push(place.line ? `${place.file}:${place.line}` : place.file);
  if (place?.source !== undefined) details.push(`${place.line} | ${place.source}`);
  if (rootCause && rootCause !== message) details.push(`cause: ${rootCause}`);
  if (fix) details.push(`help: ${fix}`);

  const label = paint(level === 'error' ? 'red' : 'yellow', `${level}:`, process.stderr);
  const body = printable([message, ...details].join('\n')).replaceAll('\n', '\n  ');
  process.stderr.write(`${label} ${body}\n`);
}
