import { inMebibytes, LIMITS, limitExceeded } from './limits.ts';
import type { Value } from './value.ts';

export function checkListLength(what: string, items: number): void {
  if (items <= LIMITS.listItems) return;
  throw limitExceeded(what, `${LIMITS.listItems} items`, 'Handle the data in smaller parts.');
}

export function dataTooDeep(what: string): Error {
  const fix = 'Check where the data comes from: real data is not nested so deeply.';
  return limitExceeded(`the nesting of ${what}`, `${LIMITS.dataDepth} levels`, fix);
}

/**
 * Throws on data that is too deep to walk or too large to write out. A list that holds another
 * twice, which holds another twice, takes no memory, but JSON.stringify would never finish it.
 */
export function checkDataSize(what: string, data: Value): void {
  let leastCharacters = 0;

  function visit(value: Value, depth: number): void {
    leastCharacters += typeof value === 'string' ? value.length + 2 : 1;
    if (leastCharacters > LIMITS.textFileBytes) {
      const fix = 'Use only the part of it that the step needs.';
      throw limitExceeded(`${what}, as text,`, inMebibytes(LIMITS.textFileBytes), fix);
    }
    if (typeof value !== 'object' || value === null) return;
    if (depth > LIMITS.dataDepth) throw dataTooDeep(what);
    leastCharacters += 2;
    if (Array.isArray(value)) {
      for (const item of value) visit(item, depth + 1);
      return;
    }
    for (const key of Object.keys(value)) {
      leastCharacters += key.length + 3;
      visit(value[key] as Value, depth + 1);
    }
  }

  visit(data, 1);
}
