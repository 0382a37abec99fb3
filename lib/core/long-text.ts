// split() and replaceAll() take some 50 bytes for each match, which on a long text is enough to
// make Node.js abort. These do the same work in little memory.

const PIECES_AT_ONCE = 65_536;

/** How often `wanted`, which is not empty, stands in the text. */
export function countIn(text: string, wanted: string): number {
  let count = 0;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    count++;
  }
  return count;
}

/** What `split` gives, one piece at a time. */
export function* piecesOf(text: string, separator: string): Generator<string> {
  let start = 0;
  for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, start)) {
    yield text.slice(start, at);
    start = at + separator.length;
  }
  yield text.slice(start);
}

/** Both are plain text: `$&` means nothing in the replacement. */
export function replaceIn(text: string, old: string, replacement: string): string {
  if (!text.includes(old)) return text;
  if (text.length < PIECES_AT_ONCE) return text.split(old).join(replacement);
  const joined: string[] = [];
  let pieces: string[] = [];
  for (const piece of piecesOf(text, old)) {
    if (pieces.length === PIECES_AT_ONCE) {
      joined.push(pieces.join(replacement));
      pieces = [];
    }
    pieces.push(piece);
  }
  return [...joined, pieces.join(replacement)].join(replacement);
}
