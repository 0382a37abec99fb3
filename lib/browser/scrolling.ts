import type { Point } from './page-api.ts';
import { settled } from './reading.ts';
import type { Target } from './selector/types.ts';
import { withInput } from './settle.ts';
import { answered, type WebStep } from './step.ts';
import { perform } from './wait.ts';

/** Scrolls to an element or by a distance. What that makes the page load, later reads wait for. */
export async function scroll(first: WebStep, to: Target | Point): Promise<void> {
  const step = await settled(first);
  const { main } = step.tab.frames;
  await withInput(step, main, async () => {
    if ('steps' in to) await perform(step, to, 'scrollIntoView');
    else await answered(step, main.call('scrollBy', to));
  });
}
