import { isSubsequence } from './subsequence.ts';

const NUMBER = /^-?(?:\d[\d,]*)?\.?\d+$/;
const LETTERS_AND_DIGITS = /[\p{L}\p{M}\p{N}]/gu;
/** All but the separators that a mask may swap for its own. */
const MUST_BE_KEPT = /[^\s\p{Cf}\p{Pd}\p{Sc}()/.,:+%]|(?<=\p{L})\.(?=\p{L})/gu;
const UNIT_SIGNS = /^\p{Sc}\s*|\s*[\p{Sc}%]$/gu;
const AROUND_A_NUMBER = /^[\p{L}\p{Sc}\s]+|[\p{L}\p{Sc}\s%]+$/gu;
const DECIMAL_COMMA = /^-?[\d.]*\d,(?:\d{1,2}|\d{4,})$/;
const GROUPED_BY_POINTS = /^\d{1,3}(?:\.\d{3})+$/;

/**
 * Whether a field that shows `holds` has all that was typed. It may have dressed it up, as
 * `081-234-5678` or `1,200.00`, or changed its case; it may not have lost any of it.
 */
export function keepsText(typed: string, holds: string, heldBefore: string): boolean {
  const [wanted, kept] = [typed.trim().toLowerCase(), holds.trim().toLowerCase()];
  if (wanted === kept) return true;
  // An empty mask shows its pattern, as in `(___) ___`, `dd/mm/yyyy` or `0.00`.
  if (wanted === '') return !/[\p{L}1-9]/u.test(kept.replace(/dd|mm|yy/g, ''));

  const amount = withDecimalPoint(kept.replace(AROUND_A_NUMBER, ''));
  const wantedAmount = withDecimalPoint(wanted.replace(UNIT_SIGNS, ''));
  const isNumber = NUMBER.test(wantedAmount);
  if (isNumber && NUMBER.test(amount)) return isSameNumber(wantedAmount, amount);
  if (wanted.startsWith(kept)) return false;

  // Without its sign or its point, a number is another number.
  const matters = isNumber ? /[\d.-]/g : MUST_BE_KEPT;
  const characters = wanted.match(matters) ?? [];
  if (holds !== heldBefore) return isSubsequence(characters, kept);
  // The old text may hold the new by chance, as 'Bangkok Noi' does 'Bangkok'.
  return significant(kept).endsWith(significant(wanted)) && isSubsequence(characters, kept);
}

/** A page may scramble a password as it is typed, so any change that leaves it no shorter will do. */
export function keepsPassword(typed: string, holds: string, heldBefore: string): boolean {
  if (typed === '') return holds === '';
  return holds === typed || (holds !== heldBefore && holds.length >= typed.length);
}

/** The comma of `1,5` groups nothing, and without it the number is ten times as much. */
function withDecimalPoint(text: string): string {
  return DECIMAL_COMMA.test(text) ? text.replaceAll('.', '').replace(',', '.') : text;
}

function significant(text: string): string {
  return text.match(LETTERS_AND_DIGITS)?.join('') ?? '';
}

/** Zeros may be added at either end, but those in front of an id may not be dropped. */
function isSameNumber(wanted: string, kept: string): boolean {
  if (GROUPED_BY_POINTS.test(kept) && kept.replaceAll('.', '') === wanted) return true;
  const [plainWanted, plainKept] = [plainNumber(wanted), plainNumber(kept)];
  return plainWanted.padStart(plainKept.length, '0') === plainKept;
}

function plainNumber(text: string): string {
  return text.replaceAll(',', '').replace(/\.0*$|(\.\d*?)0+$/, '$1');
}
