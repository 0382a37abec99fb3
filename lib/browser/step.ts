import type { ActionContext } from '../core/action-context.ts';
import { KinenixError } from '../core/errors.ts';
import type { Browser } from './browser.ts';
import { type Deadline, TIME_UP } from './deadline.ts';
import type { Tab } from './tab.ts';

/** However short a step's timeout, a page that is merely busy gets this long to answer a call. */
const LEAST_ANSWER_MS = 5000;

/** What one web step works with. */
export interface WebStep {
  context: ActionContext;
  browser: Browser;
  tab: Tab;
  deadline: Deadline;
}

/** The same step with a new deadline, for a wait that has a time of its own. */
export function renewed(step: WebStep, timeoutMs?: number): WebStep {
  return { ...step, deadline: step.deadline.renewed(timeoutMs) };
}

/** Every call to the browser goes through here, so that none can hang a run. */
export async function answered<Result>(step: WebStep, call: Promise<Result>): Promise<Result> {
  const result = await step.deadline.race(call, LEAST_ANSWER_MS);
  if (result !== TIME_UP) return result;

  const { navigation } = step.tab.frames.main;
  if (navigation) throw noResponse(step, navigation.url);
  step.tab.frozen = true;
  throw new KinenixError('PageFrozen', 'the page stopped answering', {
    rootCause: 'A script of the page is running without end, or the machine is overloaded.',
    fix: 'Load the page again with web.goto; if it is only slow, raise timeout.',
  });
}

/** Waits for an event in the step's tab, and fails at once should the tab die. */
export async function until(step: WebStep, check: () => unknown): Promise<boolean> {
  const { channel } = step.tab;
  const happened = await step.browser.until(step.deadline, () => channel.ended ?? check());
  if (channel.ended) throw channel.ended;
  return Boolean(happened);
}

/** Also gives the navigation up, since a page answers no call while one is under way. */
export function noResponse({ tab, deadline }: WebStep, url: string): KinenixError {
  tab.channel.post('Page.stopLoading');
  return new KinenixError(
    'NavigationTimeout',
    `no answer from ${url} in ${deadline.timeoutMs} ms`,
    {
      rootCause: 'The request went out, but the server did not begin to answer in time.',
      fix: 'Check that the site is up and reachable from this machine; if it is slow, raise timeout.',
    },
  );
}
