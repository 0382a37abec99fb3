import { type Span, spanOf } from './span.ts';

/** Digits that continue a code such as `PO0812345678`, or a decimal, are not a number of their own. */
function standingAlone(pattern: RegExp): RegExp {
  return new RegExp(`(?<![A-Za-z\\d]|\\d\\.)(?:${pattern.source})(?![A-Za-z\\d])`, 'g');
}

const THAI_ID = standingAlone(/\d[- ]?\d{4}[- ]?\d{5}[- ]?\d{2}[- ]?\d/);
const DIGIT_GROUPS = standingAlone(/\d{4,19}(?:[- ]\d{1,15}){0,5}/);

/** The prefixes and lengths that Visa, Mastercard, Amex, Diners, JCB, Discover and UnionPay issue. */
const ISSUED_CARD = new RegExp(
  `^(?:${[
    '4(?:\\d{12}|\\d{15}|\\d{18})',
    '(?:5[1-5]\\d\\d|222[1-9]|22[3-9]\\d|2[3-6]\\d\\d|27[01]\\d|2720)\\d{12}',
    '3[47]\\d{13}',
    '3(?:0[0-5]|[689]\\d)\\d{11,16}',
    '35(?:2[89]|[3-8]\\d)\\d{12,15}',
    '(?:6011|64[4-9]\\d|6[25]\\d\\d)\\d{12,15}',
  ].join('|')})$`,
);

// Only the groupings that people write, so that a date such as 08-01-2027 15:30 is none.
const PHONES = [
  /\(?0[689]\d\)?[-. ]?\d{3}[-. ]?\d{4}|0[689][- ]\d{4}[- ]?\d{4}|0[689]\d\d[- ]\d{3}[- ]\d{3}/,
  /\(?02\)?[-. ]?\d{3}[-. ]?\d{4}|\(?0[3-57]\d\)?[-. ]?\d{3}[-. ]?\d{3}|0[- ][2-57]\d{3}[- ]?\d{4}/,
  /(?:\+|%2B)[1-9](?:[- ()]{0,2}\d){7,14}/,
].map(standingAlone);

const EMAIL =
  /[\w\u00C0-\u024F][\w.%+'\u00C0-\u024F-]{0,63}(?:@|%40)(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}/gi;

const ENOUGH_DIGITS = /\d(?:\D{0,2}\d){7}/;

/** Thai national IDs and card numbers. */
export function findIdentityNumbers(text: string): Span[] {
  if (!ENOUGH_DIGITS.test(text)) return [];
  const ids = [...text.matchAll(THAI_ID)].filter(([id]) => hasThaiCheckDigit(digitsOf(id)));
  return [...ids.map((match) => spanOf(match, '[thai-id]')), ...findCards(text)];
}

/** Phone numbers and e-mail addresses. */
export function findContacts(text: string): Span[] {
  const find = (pattern: RegExp, mask: string): Span[] =>
    [...text.matchAll(pattern)].map((match) => spanOf(match, mask));
  return [
    ...(ENOUGH_DIGITS.test(text) ? PHONES.flatMap((phone) => find(phone, '[phone]')) : []),
    ...(/@|%40/.test(text) ? find(EMAIL, '[email]') : []),
  ];
}

/** A card may stand among other numbers, such as its expiry, so each group can start or end one. */
function findCards(text: string): Span[] {
  const spans: Span[] = [];
  DIGIT_GROUPS.lastIndex = 0;
  for (let match = DIGIT_GROUPS.exec(text); match; match = DIGIT_GROUPS.exec(text)) {
    const groups = match[0].split(/(?=[- ])/);
    const candidates = groups.map((_, last) => groups.slice(0, last + 1).join(''));
    const card = candidates.findLast((candidate) => isCard(digitsOf(candidate)));
    if (card) spans.push({ start: match.index, end: match.index + card.length, mask: '[card]' });
    DIGIT_GROUPS.lastIndex = match.index + 1;
  }
  return spans;
}

function digitsOf(text: string): number[] {
  return [...text.replace(/\D/g, '')].map(Number);
}

function hasThaiCheckDigit(digits: number[]): boolean {
  const sum = digits.slice(0, 12).reduce((total, digit, i) => total + digit * (13 - i), 0);
  return (11 - (sum % 11)) % 10 === digits[12];
}

function isCard(digits: number[]): boolean {
  if (!ISSUED_CARD.test(digits.join(''))) return false;
  const luhnSum = digits.toReversed().reduce((total, digit, i) => {
    const weighted = i % 2 === 1 ? digit * 2 : digit;
    return total + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return luhnSum % 10 === 0;
}
