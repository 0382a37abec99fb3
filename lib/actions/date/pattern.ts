import { KinenixError } from '../../core/errors.ts';

/** Literal text, or one strftime code without its `%`. */
export type Token = { text: string } | { code: string; padded: boolean };

const SHORTHANDS: Record<string, string> = {
  F: '%Y-%m-%d',
  D: '%m/%d/%y',
  T: '%H:%M:%S',
  R: '%H:%M',
  h: '%b',
};

/** Splits the strftime pattern given as `parameter`, which may use only `codes`. */
export function splitPattern(
  pattern: string,
  parameter: string,
  codes: readonly string[],
): Token[] {
  const pieces = [...pattern.matchAll(/%(-?)([E:]?.?)|[^%]+/gsu)];
  const tokens = pieces.flatMap(([text, flag, code]): Token[] => {
    if (code === undefined) return [{ text }];
    if (code === '%') return [{ text: code }];
    if (SHORTHANDS[code]) return splitPattern(SHORTHANDS[code], parameter, codes);
    if (codes.includes(code)) return [{ code, padded: flag === '' }];

    const known = [...codes, ...Object.keys(SHORTHANDS), '%'].map((name) => `%${name}`);
    throw invalidPattern(
      `unknown code '${text}' in ${parameter} '${pattern}'`,
      `The codes are ${known.join(' ')}.`,
    );
  });

  if (tokens.some((token) => 'code' in token)) return tokens;
  throw invalidPattern(
    `${parameter} '${pattern}' has no % code`,
    'Use strftime codes: DD/MM/YYYY is written %d/%m/%Y.',
  );
}

export function invalidPattern(message: string, fix: string): KinenixError {
  return new KinenixError('InvalidDateFormat', message, { fix, retryable: false });
}
