const NUMBER = /^[-+]?(?:\d[\d,]*)?\.?\d+$/;

/**
 * Whether a field that shows `holds` has all that was typed. It may have dressed it up, as
 * `081-234-5678` or `1,200.00`, or changed its case; it may not have lost any of it.
 */
export function keepsText(typed: string, holds: string): boolean {
  const [wanted, kept] = [typed.trim(), holds.trim()];
  if (wanted === kept) return true;
  // An empty mask shows its pattern, as in `(___) ___` or `0.00`.
  if (wanted === '') return !/[\p{L}1-9]/u.test(kept) || /^[\W_dmy]*$/i.test(kept);
  if (NUMBER.test(wanted) && isSameNumber(wanted, kept)) return true;
  if (wanted.startsWith(kept)) return false;
  // Without its sign or its point, a number is another number.
  const matters = NUMBER.test(wanted) ? /[\d.-]/g : /[\p{L}\p{M}\p{N}]/gu;
  return isSubsequence(wanted.toLowerCase().match(matters) ?? [], kept.toLowerCase());
}

function isSameNumber(wanted: string, kept: string): boolean {
  const plain = (text: string): string =>
    text
      .replace(/[^\d.-]/g, '')
      .replace(/(\.\d*?)0+$/, '$1')
      .replace(/\.$/, '');
  return plain(wanted) === plain(kept);
}

function isSubsequence(characters: string[], text: string): boolean {
  let from = 0;
  return characters.every((character) => {
    from = text.indexOf(character, from) + 1;
    return from > 0;
  });
}
