import { unlessGone } from './frame.ts';
import { type Key, MODIFIER_BITS, parseChord } from './keys.ts';
import type { Target } from './selector/types.ts';
import { afterRequests, unlessClosed, withInput } from './settle.ts';
import { answered, type WebStep } from './step.ts';
import type { Tab } from './tab.ts';
import { perform } from './wait.ts';

/** Presses a key on the target or, with none, on whatever has the focus. */
export async function pressKey(first: WebStep, chord: string, target?: Target): Promise<void> {
  const keys = parseChord(chord);
  // The suggestions that the key is meant for may be yet to come.
  const step = await afterRequests(first);
  const { frames } = step.tab;
  const frame = target
    ? (await perform(step, target, 'focus')).frame
    : (frames.active[0] ?? frames.main);

  await withInput(step, frame, async () => {
    await unlessClosed(step, answered(step, sendKeys(step.tab, keys)));
    // Its answer comes after word of any request or navigation that the key began.
    await unlessClosed(step, answered(step, unlessGone(frame.call('drained'))));
  });
}

export function sendKeys({ channel }: Tab, keys: Key[]): Promise<unknown> {
  const sent: Promise<unknown>[] = [];
  let modifiers = 0;
  for (const key of keys) {
    modifiers |= MODIFIER_BITS[key.key] ?? 0;
    // With any modifier but Shift, a key is a shortcut and types nothing.
    const text = (modifiers & ~(MODIFIER_BITS.Shift ?? 0)) === 0 ? key.text : undefined;
    const type = text ? 'keyDown' : 'rawKeyDown';
    sent.push(channel.send('Input.dispatchKeyEvent', { ...key, type, modifiers, text }));
  }
  for (const key of keys.toReversed()) {
    modifiers &= ~(MODIFIER_BITS[key.key] ?? 0);
    sent.push(
      channel.send('Input.dispatchKeyEvent', { ...key, type: 'keyUp', modifiers, text: undefined }),
    );
  }
  return Promise.all(sent);
}
