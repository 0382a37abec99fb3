import type { Failure } from './failure.ts';

/** The start of a text tells its kind, and the rest may be a whole page. */
const COMPARED_CHARACTERS = 400;
const SHORTEST_NAME = 4;

export const WORD = /[^\s,;:(){}]+/g;
const QUOTED = /(?<![\p{L}\p{N}])(['"`]).*?\1(?![\p{L}\p{N}])/gu;
/** A word with a digit, slash, @ or inner dot in it; but a 404 and a 500 are different troubles. */
const VALUE =
  /(?<![^\s,;:(){}])(?!(?<=(?:HTTP|answered|status) )[1-5]\d\d\b)[^\s,;:(){}]*?(?:[\d/\\@]|\.\w)[^\s,;:(){}]*/gi;
const VALUES_IN_A_ROW = /\*(?:[ ,]+\*)+/g;
/** Only some items are near enough to a right value to get one. */
const GUESS = /[;.]? ?did you mean .*?\?|\.$/gi;

/** A failure's message, cause and fix without their values, one a line. */
export function wordingOf(failure: Failure, mask: (text: string) => string): string {
  const message = failure.message ?? '';
  const cause = (failure.root_cause ?? '').replace(message, '');
  const fix = (failure.suggested_fix ?? '').slice(0, COMPARED_CHARACTERS).replace(GUESS, '');
  return `${mask(message)}\n${mask(cause)}\n${mask(fix)}`;
}

/** Puts * for quoted text, numbers, codes, paths and addresses. */
export function withoutValues(text: string): string {
  const start = text.slice(0, COMPARED_CHARACTERS).replaceAll('\n', ' ');
  // In a server's JSON, the reason itself stands in quotes.
  const unquoted = start.includes('":') ? start.replace(/\\?"/g, '') : start;
  return joinValues(unquoted.replace(QUOTED, '*').replace(VALUE, '*'));
}

/** Puts * for the item's label, and for each word of it. */
export function withoutItem(text: string, item: string): string {
  const itemWords = new Set(item.match(WORD));
  // Thai puts no spaces around a name.
  const rest = item.length >= SHORTEST_NAME ? text.replaceAll(item, '*') : text;
  return joinValues(
    withoutValues(rest).replace(WORD, (word) =>
      itemWords.has(word.replace(/\.$/, '')) ? '*' : word,
    ),
  );
}

export function joinValues(text: string): string {
  return text.replace(VALUES_IN_A_ROW, '*');
}
