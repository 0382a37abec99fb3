const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Any other backslash is just a backslash. */
export function resolveEscapes(quoted: string): string {
  return quoted.replace(/\\([nrt\\'"])/g, (_, letter: string) => ESCAPED[letter] ?? letter);
}

/** Where the quote at `opening` closes, or -1. */
export function closingQuote(text: string, opening: number): number {
  for (let at = opening + 1; at < text.length; at++) {
    if (text[at] === text[opening]) return at;
    if (text[at] === '\\') at++;
  }
  return -1;
}

export const UNCLOSED_QUOTE_FIX = String.raw`Close the quote; inside one, write a backslash as \\.`;
