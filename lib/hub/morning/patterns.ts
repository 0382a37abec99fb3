// No rule can tell a customer's name from prose, but many wordings that differ in one place can.
import { joinValues, WORD } from './wording.ts';

/** Fewer wordings than this are more likely different troubles than one with different names. */
const FEWEST_ALIKE = 5;
/** The same, where they differ in a phrase, as "the order is on hold" and "the order was paid". */
const FEWEST_ALIKE_BUT_A_PHRASE = 20;
/** A word in a smaller share of the wordings may be a name, even if several have it. */
const FIXED_WORD_SHARE = 0.1;
/** With less in common, such as "the *", sentences are not alike. */
const FEWEST_FIXED_LETTERS = 8;
const MOST_ROUNDS = 4;

/** Sorts wordings into sets that fill one pattern, such as "* has no policy". Most stand alone. */
export function byPattern(wordings: string[]): string[][] {
  const sets: string[][] = [];
  let rest = wordings;
  // A small set shows only once the large ones are out of the way.
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const fixedWords = commonWords(rest);
    const groups = Map.groupBy(rest, (wording) => patternOf(wording, fixedWords));
    const { found = [], others = [] } = Object.groupBy(groups.values(), (group) =>
      isOneTrouble(group, fixedWords) ? 'found' : 'others',
    );
    if (found.length === 0) break;
    sets.push(...found);
    rest = others.flat();
  }
  return [...sets, ...rest.map((wording) => [wording])];
}

function isOneTrouble(group: string[], fixedWords: Set<string>): boolean {
  if (group.length >= FEWEST_ALIKE_BUT_A_PHRASE) return true;
  const isProse = (word: string): boolean => !fixedWords.has(word) && /^\p{Ll}/u.test(word);
  const hasPhrase = (wording: string): boolean =>
    (wording.match(WORD) ?? []).filter(isProse).length > 1;
  return group.length >= FEWEST_ALIKE && !group.some(hasPhrase);
}

function commonWords(wordings: string[]): Set<string> {
  const counts = new Map<string, number>();
  for (const wording of wordings) {
    for (const word of new Set(wording.match(WORD))) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const least = Math.max(FEWEST_ALIKE, wordings.length * FIXED_WORD_SHARE);
  return new Set(counts.keys().filter((word) => (counts.get(word) ?? 0) >= least));
}

/** A line keeps its rare words unless they stand together, amid enough fixed ones. */
function patternOf(wording: string, fixedWords: Set<string>): string {
  const lines = wording.split('\n').map((line) => {
    const marked = line.replace(WORD, (word) => (fixedWords.has(word) ? word : '\0'));
    const gaps = marked.match(/\0(?:[ ,*]+\0)*/g) ?? [];
    const letters = marked.replace(/[^\p{L}\p{M}]/gu, '').length;
    if (gaps.length !== 1 || letters < FEWEST_FIXED_LETTERS) return line;
    return joinValues(marked.replaceAll('\0', '*'));
  });
  return lines.join('\n');
}
