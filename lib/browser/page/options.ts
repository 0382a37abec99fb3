import type { JobResult, OptionWanted } from '../page-api.ts';
import { faceOf, type Look, lookAt, showsChoice } from './combobox.ts';
import { announceChange, controlIn } from './field.ts';
import {
  describe,
  Hindered,
  isDisabled,
  isVisible,
  requireEnabled,
  wrongElement,
} from './state.ts';
import { normalize, shownText } from './text.ts';
import { descendants, referencedBy } from './tree.ts';

const ARIA_OPTION = '[role=option], [role^=menuitem], [role=treeitem]';
const COMBOBOX = '[role=combobox], [aria-haspopup], [aria-expanded]';

interface Choice {
  control: Element;
  option: Element;
  name: string;
  /** Asked once the list has closed; none when closing is all that can be expected. */
  leftTrace?: (() => boolean) | undefined;
}

let dropdown: Element | undefined;
/** Those that showed before the dropdown was opened, and so are likely another list's. */
let earlierOptions = new Set<Element>();
let closedLook: Look | undefined;
let lastChoice: Choice | undefined;

function nameOf(option: Element): string {
  if (option instanceof HTMLOptionElement) return normalize(option.label);
  return normalize(shownText(option) || (option.getAttribute('aria-label') ?? ''));
}

/** Drops Latin accents but keeps the marks of scripts such as Thai, where they change the word. */
function loosely(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]|[^\p{L}\p{M}\p{N}]/gu, '')
    .toLowerCase();
}

function candidates(options: Element[], wanted: OptionWanted): Element[] {
  if (wanted.by === 'index') return options.slice(wanted.index, wanted.index + 1);
  if (wanted.by === 'value') {
    const byValue = options.filter((option) => (option as HTMLOptionElement).value === wanted.text);
    if (byValue.length > 0) return byValue;
  }
  const text = normalize(wanted.text);
  const exact = options.filter((option) => nameOf(option) === text);
  if (exact.length > 0 || wanted.by === 'exact' || wanted.by === 'value') return exact;

  const fold = wanted.by === 'loose' ? loosely : (name: string): string => name.toLowerCase();
  const folded = fold(text);
  if (folded === '') return [];
  const same = options.filter((option) => fold(nameOf(option)) === folded);
  if (same.length > 0 || wanted.by === 'loose') return same;
  return options.filter((option) => fold(nameOf(option)).includes(folded));
}

function matchOption(options: Element[], wanted: OptionWanted): Element {
  const hits = candidates(options, wanted);
  const shown = wanted.by === 'index' ? `at index ${wanted.index}` : `'${wanted.text}'`;
  const listing = (
    kind: 'noOption' | 'disabledOption' | 'manyOptions',
    list: Element[],
  ): Hindered => {
    const names = list.map((option) => listedName(option, wanted)).filter((name) => name !== '');
    return new Hindered({ kind, wanted: shown, options: names });
  };

  if (hits.length === 0) throw listing('noOption', options);
  const isGuess = wanted.by === 'loose' || wanted.by === 'contains';
  if (isGuess && new Set(hits.map(nameOf)).size > 1) throw listing('manyOptions', hits);
  const option = hits.find((hit) => !isDisabled(hit));
  if (option) return option;
  const enabled = options.filter((each) => !isDisabled(each));
  throw listing('disabledOption', enabled);
}

function listedName(option: Element, wanted: OptionWanted): string {
  const name = nameOf(option);
  const { value } = option as HTMLOptionElement;
  return wanted.by === 'value' && value && value !== name ? `${value} (${name})` : name;
}

export function selectOption(element: Element, wanted: OptionWanted): null {
  const select = controlIn(element, 'select');
  if (!(select instanceof HTMLSelectElement)) {
    throw wrongElement(select, 'a <select>; web.choose works other dropdowns');
  }
  requireEnabled(select);
  const option = matchOption([...select.options], wanted) as HTMLOptionElement;
  lastChoice = { control: select, option, name: nameOf(option) };
  select.selectedIndex = option.index;
  announceChange(select);
  return null;
}

export function dropdownState(element: Element): JobResult<'dropdownState'> {
  const control = controlIn(element, `select, ${COMBOBOX}`);
  if (control instanceof HTMLSelectElement) return 'native';
  dropdown = element;
  const isOpen = control.matches('[aria-expanded=true]') || element.matches('[role=listbox]');
  earlierOptions = new Set(isOpen ? [] : descendants(document, ARIA_OPTION).filter(isVisible));
  // A menu shows no value.
  closedLook = !isOpen && control.matches('[role=combobox]') ? lookAt(element) : undefined;
  return isOpen ? 'open' : 'closed';
}

/** An option of the list that the control names, or else of whichever list is showing. */
export function findAriaOption(wanted: OptionWanted): Element {
  const element = dropdown;
  if (!element) throw new Hindered({ kind: 'navigating' });
  const control = controlIn(element, COMBOBOX);
  const lists = element.matches('[role=listbox]')
    ? [element]
    : ['aria-controls', 'aria-owns'].flatMap((attribute) => referencedBy(control, attribute));
  const options = (lists.length > 0 ? lists : [document])
    .flatMap((list) => [...descendants(list, ARIA_OPTION)])
    .filter(isVisible)
    .sort((a, b) => Number(earlierOptions.has(a)) - Number(earlierOptions.has(b)));
  const option = matchOption(options, wanted);
  lastChoice = {
    control: element,
    option,
    name: nameOf(option),
    leftTrace: traceOf(element, option, options),
  };
  return option;
}

export function optionTaken(): null {
  // A choice that led to this new document has been taken.
  if (!lastChoice) return null;
  if (!isTaken(lastChoice)) {
    throw new Hindered({ kind: 'notChosen', element: describe(lastChoice.option) });
  }
  return null;
}

function isTaken({ control, option, name, leftTrace }: Choice): boolean {
  const shown = (): string => normalize(shownText(control));
  if (control instanceof HTMLSelectElement) return !control.isConnected || shown() === name;
  if (!isVisible(option)) return leftTrace?.() ?? true;
  if (option.matches('[aria-selected=true], [aria-checked=true]')) return true;
  return !control.contains(option) && shown().includes(name);
}

function traceOf(control: Element, option: Element, options: Element[]): Choice['leftTrace'] {
  const closed = closedLook;
  if (!closed || !option.matches('[role=option]:not([aria-selected=true])')) return undefined;
  const [firstLine = ''] = shownText(option).split('\n');
  const openFace = faceOf(control);
  const showedAnother =
    closed.face !== nameOf(option) && options.some((each) => nameOf(each) === closed.face);
  const before = { closed, openFace, showedAnother };
  return () => !isVisible(control) || showsChoice(control, normalize(firstLine), before);
}
