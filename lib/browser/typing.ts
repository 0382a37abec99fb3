import { KinenixError } from '../core/errors.ts';
import { counted } from '../core/words.ts';
import type { Frame } from './frame.ts';
import { keepsPassword, keepsText } from './kept-text.ts';
import { sendKeys } from './keyboard.ts';
import { parseChord } from './keys.ts';
import type { Typed } from './page-api.ts';
import type { Target } from './selector/types.ts';
import { afterRequests, withInput } from './settle.ts';
import { answered, type WebStep } from './step.ts';
import { attempt, type Tried, waitUntil, withOutcome } from './wait.ts';

const REMINDER_MS = 20;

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
  if (!field.needsKeys) {
    return withInput(step, frame, () => attempt(step, target, 'setValue', text.trim()));
  }

  const typed = await withInput(step, frame, () => answered(step, sendText(step, frame, text)));
  if (!typed.arrived) {
    return withOutcome(begun, { obstacle: { kind: 'unfocusable', element: 'The field' } });
  }
  const keeps = field.isPassword ? keepsPassword : keepsText;
  if (!keeps(text, typed.holds, field.held)) throw textNotKept(target, text, typed);
  return withOutcome(begun, { done: null });
}

async function sendText({ tab }: WebStep, frame: Frame, text: string): Promise<Typed> {
  // Asked first, because the text may send the form, as the last digit of a code does.
  const outcome = frame.call('typingOutcome');
  const sent =
    text === ''
      ? sendKeys(tab, parseChord('Delete'))
      : tab.channel.send('Input.insertText', { text });
  // Text that the page never hears of brings no outcome by itself; only then is it called for.
  let reminder: NodeJS.Timeout | undefined;
  const remind = (): void => {
    reminder = setTimeout(() => frame.call('endTyping').catch(() => {}), REMINDER_MS);
  };
  try {
    return (await Promise.all([outcome, sent.then(remind)]))[0];
  } finally {
    clearTimeout(reminder);
  }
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
