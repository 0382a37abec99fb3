// A list closes whether or not the page took the choice, so a combobox must also show a trace of it.
import { isSubsequence } from '../subsequence.ts';
import { normalize, shownText } from './text.ts';
import { descendants, lineage } from './tree.ts';

const ANNOUNCEMENT = '[aria-live], [role=log], [role=status], [role=alert]';

export interface Look {
  /** What the control shows. An empty search field has the chosen value beside it. */
  face: string;
  page: string;
}

interface Before {
  closed: Look;
  /** From just before the press, when it may be the search text. */
  openFace: string;
  /** Whether the closed control named another of its options. */
  showedAnother: boolean;
}

export function lookAt(control: Element): Look {
  return { face: faceOf(control), page: pageText() };
}

function pageText(): string {
  const fields = descendants(document, 'input:not([type=password]), textarea').map(shownText);
  return [seenText(document.body), ...fields].join('\n');
}

export function faceOf(control: Element): string {
  const texts = lineage(control).map(seenText);
  return texts.find((text) => text !== '') ?? '';
}

/** The value may show in short, or as a row or a field elsewhere. */
export function showsChoice(control: Element, name: string, before: Before): boolean {
  const { closed, openFace, showedAnother } = before;
  const face = faceOf(control);
  if (showedAnother && face === closed.face) return false;
  if (face.includes(name)) return true;
  if (face === closed.face ? abbreviates(face, name) : face !== openFace) return true;
  return pageText().split(name).length > closed.page.split(name).length;
}

/** As `TH` does `Thailand`. */
function abbreviates(short: string, name: string): boolean {
  const letters = short.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? [];
  return letters.length > 0 && isSubsequence(letters, name.toLowerCase());
}

/** Without what only a screen reader is told, which names the option in any case. */
function seenText(element: Element): string {
  let text = normalize(shownText(element));
  for (const announcement of descendants(element, ANNOUNCEMENT)) {
    const isUnseen = announcement.getBoundingClientRect().width <= 1;
    if (isUnseen) text = text.replace(normalize(shownText(announcement)), '');
  }
  return text.trim();
}
