const DECIMAL = /^-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:e[-+]\d+)?$/;

/** Any decimal of this many digits survives being stored as a number. */
const EXACT_DIGITS = 15;

/**
 * The number that somebody typed into a flow or a YAML file. Undefined for what must stay text
 * to keep its meaning: `0012`, `+66812345678`, `12e45`, a 19-digit id.
 */
export function typedNumber(text: string): number | undefined {
  if (!DECIMAL.test(text)) return undefined;
  const number = Number(text);
  if (!Number.isFinite(number) || Object.is(number, -0)) return undefined;
  if (!/[.e]/.test(text)) return Number.isSafeInteger(number) ? number : undefined;
  const isExact = text.replace(/\D/g, '').length <= EXACT_DIGITS || String(number) === text;
  return isExact ? number : undefined;
}
