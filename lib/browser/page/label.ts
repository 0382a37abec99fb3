import { ariaLabel, contentName } from './accessible-name.ts';
import { isVisible } from './state.ts';
import { fullText, normalize, ownsText } from './text.ts';
import { closest, descendants, inDocumentOrder, type Scope } from './tree.ts';

const FIELD = `input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false]),
  [role=combobox], [role=textbox], [role=checkbox], [role=switch], [aria-haspopup=listbox]`;
const BUTTON = 'button, a[href], input, summary, [role=button], [role=tab]';
const CHECKBOX = 'input:is([type=checkbox], [type=radio])';

type NameTest = (name: string) => boolean;

/** A whole label wins over part of one, so 'Name' is not taken for 'First Name'. */
export function queryLabel(text: string, scope: Scope): Element[] {
  const wanted = plain(text) || text.trim();
  const isWhole: NameTest = (name) => plain(name) === wanted;
  const isPart: NameTest = (name) => holdsWords(plain(name), wanted);

  for (const test of [isWhole, isPart]) {
    const labelled = labelledControls(scope, wanted, test);
    if (labelled.length > 0) return labelled;
    const following = controlsAtText(scope, wanted, test);
    if (following.length > 0) return following;
  }
  return [];
}

/** Without case, and without the colon or star that forms put around a label. */
function plain(text: string): string {
  return normalize(text)
    .replace(/^[* ]+|[*:： ]+$/g, '')
    .toLowerCase();
}

/** 'name' is in 'your name', but not in 'username'. Scripts without spaces match anywhere. */
function holdsWords(text: string, words: string): boolean {
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    if (!/[a-z\d]/.test(text.charAt(at - 1) + text.charAt(at + words.length))) return true;
  }
  return false;
}

function labelledControls(scope: Scope, wanted: string, test: NameTest): Element[] {
  const controls: Element[] = [];
  for (const element of descendants(scope, 'label, [aria-label], [aria-labelledby]')) {
    if (!(element instanceof HTMLLabelElement)) {
      if (test(ariaLabel(element))) controls.push(element);
    } else if (plain(fullText(element)).includes(wanted) && element.control) {
      const { control } = element;
      if (test(fullText(element)) || test(contentName(element, control))) controls.push(control);
    }
  }
  // A dialog or an open list often carries the same name as the field that it belongs to.
  const fields = controls.filter((control) => control.matches(FIELD));
  return inDocumentOrder(fields.length > 0 ? fields : controls);
}

function controlsAtText(scope: Scope, wanted: string, test: NameTest): Element[] {
  const match = { kind: 'part', text: wanted } as const;
  const controls: Element[] = [];
  const buttons: Element[] = [];
  for (const holder of descendants(scope, '*')) {
    if (!ownsText(holder, match) || !isVisible(holder) || holder.closest('label')?.control) {
      continue;
    }
    const button = closest(holder, BUTTON);
    if (button) {
      if (test(fullText(button))) buttons.push(button);
    } else {
      const field = fieldAfter(textIn(holder, test), scope);
      if (field) controls.push(field);
    }
  }
  return [...buttons, ...controls];
}

/** One element may hold several texts, each before a field of its own. */
function textIn(holder: Element, test: NameTest): Node | undefined {
  const own = [...holder.childNodes].find((node) => node instanceof Text && test(node.data));
  return own ?? (test(fullText(holder)) ? holder : undefined);
}

function fieldAfter(text: Node | undefined, scope: Scope): Element | undefined {
  if (!text) return undefined;
  // A checkbox stands before its words.
  const before = text.previousSibling;
  if (before instanceof Element && before.matches(CHECKBOX) && !followsText(before)) return before;

  const root = text.getRootNode() === document ? scope : (text.getRootNode() as ShadowRoot);
  return descendants(root, FIELD).find(
    (field) => text.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
}

/** In `Red <input> Blue <input>` the words come first after all. */
function followsText(box: Element): boolean {
  const firstBox = box.parentElement?.querySelector(CHECKBOX);
  const before = firstBox?.previousSibling;
  return before instanceof Text && /[^\s:]\s*$/.test(before.data);
}
