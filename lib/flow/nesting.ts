import { LIMITS, limitExceeded } from '../core/limits.ts';
import type { Value } from '../core/value.ts';

export function tooDeep(what: string): Error {
  const limit = `${LIMITS.nestingDepth} levels`;
  return limitExceeded(`the nesting of ${what}`, limit, 'Nest it less deeply.');
}

/** Throws on data so deep that code which walks it could run out of stack. */
export function checkNesting(value: Value, what: string, depth: number = 1): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > LIMITS.nestingDepth) throw tooDeep(what);
  for (const inner of Object.values(value)) checkNesting(inner, what, depth + 1);
}
