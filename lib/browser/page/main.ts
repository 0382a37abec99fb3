// Runs first in every document, in a world of its own that the page's scripts cannot reach.
import {
  type Attempt,
  type JobName,
  type Outcome,
  PAGE_GLOBAL,
  type PageApi,
} from '../page-api.ts';
import type { SelectorStep } from '../selector/types.ts';
import { pointFromFrame, scrollTo } from './aim.ts';
import { endTyping, listenForLeaving, listenForTyping, setValue } from './field.ts';
import { chosen, JOBS, NEEDS_NO_SIGHT, NEEDS_WHOLE_PAGE, pickAny } from './jobs.ts';
import { nearby } from './nearby.ts';
import { optionTaken } from './options.ts';
import { endPress, listenForPresses, swallowUnaimedPresses } from './press-guard.ts';
import { checkSteps, find } from './query.ts';
import { scrollBy } from './scroll.ts';
import { Hindered, pick } from './state.ts';
import { forgetTexts } from './text.ts';
import { drained, nextChange } from './timing.ts';

const LEAST_REST_MS = 4;

let change: Promise<void> | undefined;

async function attempt(
  job: JobName,
  steps: SelectorStep[],
  argument: unknown,
): Promise<Attempt<unknown>> {
  const started = performance.now();
  change = undefined;
  try {
    checkSteps(steps);
    if (NEEDS_WHOLE_PAGE.includes(job) && document.readyState === 'loading') {
      throw new Hindered({ kind: 'navigating' });
    }
    const found = find(steps);
    if ('matches' in found) return { done: await JOBS[job](found.matches, argument as never) };
    chosen.element = NEEDS_NO_SIGHT.includes(job) ? pickAny(found.frames) : pick(found.frames);
    // A lazy frame stays empty until it comes into view.
    if (chosen.element.matches('[loading=lazy]')) scrollTo(chosen.element, 'nearest');
    return { enterFrame: found.stepsUsed };
  } catch (thrown) {
    change = nextChange(Math.max(LEAST_REST_MS, performance.now() - started));
    return asObstacle(thrown);
  } finally {
    forgetTexts();
  }
}

function asObstacle(thrown: unknown): Outcome<never> {
  if (thrown instanceof Hindered) return { obstacle: thrown.obstacle };
  const fault =
    /^Failed to execute '(?:querySelector|createExpression|evaluate)'.*?: (.*?)\.?$/s.exec(
      (thrown as Error).message,
    )?.[1];
  if (fault) return { obstacle: { kind: 'badSelector', fault } };
  throw thrown;
}

function outcomeOf<Result>(work: () => Result): Outcome<Result> {
  try {
    return { done: work() };
  } catch (thrown) {
    return asObstacle(thrown);
  } finally {
    forgetTexts();
  }
}

const api: PageApi = {
  attempt,
  chosen: () => chosen.element,
  drained,
  nearby,
  endPress,
  endTyping,
  scrollBy,
  place: () => ({ url: location.href, title: document.title }),
  pointFromFrame: (point) => outcomeOf(() => pointFromFrame(chosen.element as Element, point)),
  setValue: (value) => outcomeOf(() => setValue(value)),
  optionTaken: () => outcomeOf(optionTaken),

  async changed() {
    await (change ?? nextChange(LEAST_REST_MS));
    change = undefined;
  },
};

if (!Object.hasOwn(globalThis, PAGE_GLOBAL)) {
  listenForPresses();
  listenForTyping();
  listenForLeaving();
  Object.defineProperty(globalThis, PAGE_GLOBAL, { value: { ...api, swallowUnaimedPresses } });
}
