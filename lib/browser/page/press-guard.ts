// The page can change between aiming and pressing. These listeners, the first in every document,
// keep a press that is off its target from every handler, so that it is safe to try again.
import type { Outcome } from '../page-api.ts';
import { covered, holds, reaches } from './aim.ts';
import { report } from './report.ts';
import { type Hindered, hindered, isDisabled, isVisible } from './state.ts';

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'] as const;
const TEXT_FIELD =
  'textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=button])';

interface Press {
  element: Element;
  landed: boolean;
  reported: boolean;
  /** It outlasted the page's mousedown handlers, so what removes it next is the loss of focus. */
  outlastedHandlers: boolean;
}

let press: Press | undefined;
let lastType = '';
let swallowing = false;
let swallowsUnaimed = false;

export function listenForPresses(): void {
  for (const type of PRESS_EVENTS) addEventListener(type, onPressEvent, true);
  for (const type of ['change', 'blur']) addEventListener(type, onFocusLoss, true);
}

/** With no person at the browser, a press that was not aimed at this document is a stray one. */
export function swallowUnaimedPresses(): void {
  swallowsUnaimed = true;
}

export function guardPress(element: Element): void {
  // document.open() removes listeners.
  listenForPresses();
  // A popup or a frame keeps the listeners of its first, blank document, but Chromium forgets that
  // they want pointer events until a new one asks.
  addEventListener('pointerdown', () => {}, { once: true, capture: true });
  press = { element, landed: false, reported: false, outlastedHandlers: false };
}

export function endPress(): boolean {
  if (press && !press.reported) {
    if (press.landed) conclude({ done: null });
    else miss(whyUnseen(press.element));
  }
  press = undefined;
  swallowing = false;
  return window.closed;
}

/** Under the pointer, it may well have had the press, which must then not be sent again. */
function whyUnseen(element: Element): Hindered {
  // In a page with no doctype, a lone :hover matches only links.
  const mayHaveLanded = element.matches(':hover:not(:disabled)');
  return hindered(mayHaveLanded ? 'unconfirmed' : 'moving', element);
}

function miss({ obstacle }: Hindered): void {
  conclude({ obstacle });
  swallowing = true;
}

/** Comes before the click's handlers run, since those may take the document away. */
function conclude(pressed: Outcome<null>): void {
  if (press) press.reported = true;
  report({ pressed });
}

function onFocusLoss(): void {
  if (press?.landed && press.element.isConnected) press.outlastedHandlers = true;
}

function onPressEvent(event: MouseEvent): void {
  const fromKeyboard = event.type === 'click' && event.detail === 0;
  if (!event.isTrusted || fromKeyboard) return;
  // Should no pointer event come, the mouse event stands in: an unseen press would be sent again.
  const isFirstDown =
    event.type === 'pointerdown' || (event.type === 'mousedown' && lastType !== 'pointerdown');
  lastType = event.type;
  if (isFirstDown) onDown(event);
  if (event.type === 'pointerup' && press?.landed) onUp(event, press);
  if (swallowing) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function hitBy(event: Event): Element {
  return event.composedPath().find((target) => target instanceof Element) ?? document.body;
}

function onDown(event: MouseEvent): void {
  swallowing = !press && swallowsUnaimed;
  if (!press) return;
  const hit = hitBy(event);
  if (!reaches(hit, press.element)) miss(covered(press.element, hit));
  else if (isDisabled(press.element)) miss(hindered('disabled', press.element));
  else press.landed = true;
}

/**
 * The press takes the focus from a field, whose handler may push the element away or redraw it;
 * then no click follows. A menu that opens or closes on the press itself has been served.
 */
function onUp(event: MouseEvent, { element, outlastedHandlers }: Press): void {
  const isElsewhere = !reaches(hitBy(event), element) && !element.matches(TEXT_FIELD);
  const slipped = element.isConnected
    ? isVisible(element) && !holds(element, { x: event.clientX, y: event.clientY })
    : outlastedHandlers;
  if (isElsewhere && slipped) miss(hindered('moving', element));
  else conclude({ done: null });
}
