import type { JobResult, Typed } from '../page-api.ts';
import { report } from './report.ts';
import { controlOf, describe, Hindered, hindered, requireEnabled, wrongElement } from './state.ts';
import { shownText } from './text.ts';
import { pause } from './timing.ts';
import { descendants, encloses, focusedElement } from './tree.ts';

const TAKES_KEYS = /^(?:text|search|email|password|tel|url|number)$/;
const VALUE_EXAMPLES: Record<string, string> = {
  date: '2027-01-31',
  time: '14:30',
  'datetime-local': '2027-01-31T14:30',
  month: '2027-01',
  week: '2027-W05',
  color: '#336699',
  range: 'a number within its range and on its step',
};

interface Typing {
  field: Element;
  state: 'awaited' | 'arrived' | 'strayed';
}

let typing: Typing | undefined;

/** Keeps text out of another field, should the focus move before the text arrives. */
export function listenForTyping(): void {
  addEventListener('beforeinput', onBeforeInput, true);
}

export function listenForLeaving(): void {
  navigation.addEventListener('navigate', onNavigate);
}

/** On a busy machine, the next document could come before the usual report. */
function onNavigate({ destination }: NavigateEvent): void {
  if (typing?.state === 'arrived' && !destination.sameDocument) report({ typed: endTyping() });
}

function onBeforeInput(event: InputEvent): void {
  const current = typing;
  if (current?.state !== 'awaited' || !event.isTrusted) return;
  const [target] = event.composedPath();
  const { field } = current;
  const isOnTarget =
    target instanceof Element && (encloses(field, target) || encloses(target, field));
  current.state = isOnTarget ? 'arrived' : 'strayed';
  if (!isOnTarget) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (field.matches('input, textarea')) {
    // The page may have moved the caret since, and the text would then join the old value.
    selectAll(field);
  }
  // By then the page's handlers have run, and have had their say on the value.
  void pause(0).then(() => {
    if (typing === current) report({ typed: endTyping() });
  });
}

/** The element itself, its label's control, or the only such control inside it. */
export function controlIn(element: Element, css: string): Element {
  const control = controlOf(element);
  if (control.matches(css)) return control;
  const inside = descendants(element, css).take(2).toArray();
  return inside.length === 1 && inside[0] ? inside[0] : control;
}

export function beginTyping(element: Element): JobResult<'beginTyping'> {
  const isEditor = element instanceof HTMLElement && element.isContentEditable;
  const field = isEditor ? element : controlIn(element, 'input:not([type=hidden]), textarea');
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const takesText = typeOf(field) in VALUE_EXAMPLES || TAKES_KEYS.test(typeOf(field));
  if (!(isField || isEditor) || !takesText) throw wrongElement(field, 'a text field');
  requireEnabled(field);
  if (field.matches('[readonly], [aria-readonly=true]')) throw hindered('readOnly', field);

  const wasPassword = typeOf(field) === 'password';
  // To show a placeholder, a date field may pose as text until it has the focus.
  focus(field);
  const type = typeOf(field);
  const needsKeys = !(type in VALUE_EXAMPLES);
  if (needsKeys) selectAll(field);
  // document.open() removes listeners.
  listenForTyping();
  typing = { field, state: 'awaited' };
  return { isPassword: wasPassword || type === 'password', needsKeys, held: shownText(field) };
}

function typeOf(field: Element): string {
  return field instanceof HTMLInputElement ? field.type : 'text';
}

function selectAll(field: Element): void {
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (!isField) getSelection()?.selectAllChildren(field);
  // A number field that holds something unreadable has an empty value too.
  else if (field.value !== '' || field.validity.badInput) field.select();
}

/** Text that never came, or a Delete in an empty field, raises no event to report on. */
export function endTyping(): Typed {
  if (!typing) return { arrived: false, holds: '', maxLength: -1 };
  const { field, state } = typing;
  typing = undefined;
  return {
    arrived: state === 'arrived' || (state === 'awaited' && focusedElement() === field),
    holds: shownText(field),
    maxLength: Number(field.getAttribute('maxlength') ?? -1),
  };
}

export function focus(element: Element): void {
  const host = element.closest('[contenteditable]') ?? element;
  (host as HTMLElement).focus();
  const focused = focusedElement();
  if (!focused || !encloses(host, focused)) throw hindered('unfocusable', element);
}

/** Sets the field that typing began in: with the focus, it may no longer match its selector. */
export function setValue(value: string): null {
  const input = typing?.field;
  typing = undefined;
  if (!(input instanceof HTMLInputElement) || !input.isConnected) {
    throw new Hindered({ kind: 'navigating' });
  }
  const { type } = input;
  const example = VALUE_EXAMPLES[type];
  if (!example) throw hindered('unfocusable', input);
  const before = input.value;
  input.value = value;
  // The browser empties a date that it cannot read, and replaces a bad colour or range.
  const isReplaced = /color|range/.test(type) && input.value !== value.toLowerCase();
  if (isReplaced || (input.value === '' && value !== '')) {
    input.value = before;
    throw new Hindered({ kind: 'badValue', element: describe(input), example });
  }
  const given = input.value;
  announceChange(input);
  if (input.value !== given) throw hindered('setBack', input);
  return null;
}

export function announceChange(control: Element): void {
  control.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  control.dispatchEvent(new Event('change', { bubbles: true }));
}
