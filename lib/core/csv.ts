import { replaceIn } from './long-text.ts';

const STARTS_LIKE_FORMULA = /^(?:\s*[=+\-@]|[\t\r])/;
const PLAIN_NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const QUOTE_OR_LINE_END = /["\r\n]/;

/** Puts `'` before text that a spreadsheet would run. Plain numbers such as -5 are untouched. */
export function escapeFormula(text: string): string {
  return STARTS_LIKE_FORMULA.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
}

/** One cell, quoted as RFC 4180 asks. */
export function csvCell(text: string, delimiter = ','): string {
  const needsQuotes = text.includes(delimiter) || QUOTE_OR_LINE_END.test(text);
  return needsQuotes ? `"${replaceIn(text, '"', '""')}"` : text;
}
