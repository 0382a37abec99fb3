import { KinenixError } from '../core/errors.ts';
import { counted } from '../core/words.ts';
import { DocumentGone, type Frame } from './frame.ts';
import { keepsPassword, keepsText } from './kept-text.ts';
import { sendKeys } from './keyboard.ts';
import { parseChord } from './keys.ts';
import type { Typed } from './page-api.ts';
import type { Target } from './selector/types.ts';
import { afterRequests, unlessClosed, withInput } from './settle.ts';
import { answered, type WebStep } from './step.ts';
import { attempt, type Tried, waitUntil, withOutcome } from './wait.ts';

/** Text that the page never hears of brings no report. */
const REPORT_MS = 20;

/** Replaces what a field holds, and checks that it kept all of the text. */
export async function typeText(first: WebStep, target: Target, text: string): Promise<void> {
  // A record that is still on its way into the form would overwrite the text.
  const step = await afterRequests(first);
  // Focusing a field, or setting a date, can begin requests before any key is sent.
  step.tab.requests.watching = true;
  await waitUntil(step, target, () => tryTyping(step, target, text));
}

async function tryTyping(step: WebStep, target: Target, text: string): Promise<Tried<null>> {
  const begun = await attempt(step, target, 'beginTyping');
  if (!('done' in begun)) return begun;
  const { frame, done: field } = begun;
  if (field.isPassword) step.context.hideSecret(text);
  if (!frame.holdsSameDocument) return withOutcome(begun, { obstacle: { kind: 'navigating' } });

  if (!field.needsKeys) {
    const set = await give(step, frame, () => frame.call('setValue', text.trim()));
    return withOutcome(begun, set ?? { done: null });
  }
  const typed = await give(step, frame, () => sendText(step, frame, text));
  if (!typed) return withOutcome(begun, { done: null });
  if (!typed.arrived) {
    return withOutcome(begun, { obstacle: { kind: 'unfocusable', element: 'The field' } });
  }
  const keeps = field.isPassword ? keepsPassword : keepsText;
  if (!keeps(text, typed.holds, field.held)) throw textNotKept(target, text, typed);
  return withOutcome(begun, { done: null });
}

/** Undefined when the input closed its own tab or frame, and so has done its job. */
function give<Result>(
  step: WebStep,
  frame: Frame,
  send: () => Promise<Result>,
): Promise<Result | undefined> {
  return withInput(step, frame, async () => {
    try {
      return await unlessClosed(step, answered(step, send()));
    } catch (thrown) {
      if (thrown instanceof DocumentGone && frame.removed) return undefined;
      throw thrown;
    }
  });
}

async function sendText({ tab }: WebStep, frame: Frame, text: string): Promise<Typed> {
  // A report outlives the document, which the text may send away, as the last digit of a code does.
  const { promise: outcome, resolve, reject } = Promise.withResolvers<Typed>();
  frame.onReport = ({ typed }) => typed && resolve(typed);
  await (text === ''
    ? sendKeys(tab, parseChord('Delete'))
    : tab.channel.send('Input.insertText', { text }));

  const reminder = setTimeout(() => {
    if (frame.holdsSameDocument) frame.call('endTyping').then(resolve, reject);
    else reject(new DocumentGone());
  }, REPORT_MS);
  return outcome.finally(() => clearTimeout(reminder));
}

/** Gives only lengths: what the field kept may be the first half of a secret. */
function textNotKept({ shown }: Target, text: string, { holds, maxLength }: Typed): KinenixError {
  const typed = counted(text.length, 'character');
  const message = `${shown} did not keep the text: ${typed} typed, ${holds.length} in the field`;
  if (maxLength >= 0 && text.length > maxLength) {
    return new KinenixError('TextNotKept', message, {
      rootCause: `The field takes at most ${counted(maxLength, 'character')}.`,
      fix: 'Shorten the value, for example with substring().',
      retryable: false,
    });
  }
  return new KinenixError('TextNotKept', message, {
    rootCause:
      'The field or a script of the page refused some of it, as a number field does letters.',
    fix: 'See in the screenshot what it kept, and give the value in the form that it expects.',
  });
}
