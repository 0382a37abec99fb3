/** The start of a message tells its kind, and the rest may be a whole page. */
const COMPARED_CHARACTERS = 400;

const SHORTEST_NAME = 4;

const QUOTED = /(?<![\p{L}\p{N}])(['"`]).*?\1(?![\p{L}\p{N}])/gu;
const WORD = /[^\s,;:()]+/g;
const LOOKS_LIKE_VALUE = /[\d/\\@]/;
/** A 404 and a 500 are different troubles. */
const HTTP_STATUS = /^[1-5]\d\d$/;
const BEFORE_STATUS = /^(HTTP|answered|status)$/i;

/** A message without its values: quoted text, numbers, codes, paths and the words of its item. */
export function wordingOf(message: string | null, item: string | null): string {
  const itemWords = new Set(String(item ?? '').match(WORD));
  let previous = '';
  const start = (message ?? '').slice(0, COMPARED_CHARACTERS);
  // Thai puts no spaces around a name.
  return (item && item.length >= SHORTEST_NAME ? start.replaceAll(item, '*') : start)
    .replace(QUOTED, '*')
    .replace(WORD, (word) => {
      const isStatus = BEFORE_STATUS.test(previous) && HTTP_STATUS.test(word);
      previous = word;
      const isValue = LOOKS_LIKE_VALUE.test(word) || itemWords.has(word.replace(/\.$/, ''));
      return isValue && !isStatus ? '*' : word;
    })
    .replace(/\*(?:[ ,]+\*)+/g, '*');
}
