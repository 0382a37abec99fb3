import type { Value } from './value.ts';

const MAY_HOLD_LONG_INTEGER = /\d{16}/;

/** JSON.parse, except that an integer too long for a number keeps its digits, as text. */
export function parseJson(text: string): Value {
  // A reviver makes parsing several times slower.
  return MAY_HOLD_LONG_INTEGER.test(text) ? JSON.parse(text, keepLongInteger) : JSON.parse(text);
}

function keepLongInteger(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return value;
  return context?.source && /^-?\d+$/.test(context.source) ? context.source : value;
}
