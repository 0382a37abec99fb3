import type { ActionContext } from '../core/action-context.ts';
import { KinenixError } from '../core/errors.ts';
import type { Browser } from './browser.ts';
import { Deadline } from './deadline.ts';
import { DocumentGone } from './frame.ts';
import { BrowserSession } from './session.ts';
import { DEFAULT_TIMEOUT_MS, SESSION_NAME } from './settings.ts';
import type { WebStep } from './step.ts';
import { tabClosed } from './tab.ts';

export function sessionOf({ sessions }: ActionContext): BrowserSession | undefined {
  const session = sessions.get(SESSION_NAME);
  return session instanceof BrowserSession ? session : undefined;
}

/** Runs a step in the current tab of the browser that is open. */
export async function runStep<Result>(
  context: ActionContext,
  timeoutMs: number | undefined,
  work: (step: WebStep) => Promise<Result>,
): Promise<Result> {
  const session = sessionOf(context);
  const browser = session?.browser;
  if (!browser) throw noBrowser();
  const tab = browser.currentTab;
  if (!tab) throw browser.channel.ended ?? tabClosed();

  const limitMs = timeoutMs ?? session.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const deadline = new Deadline(limitMs, context.signal);
  const { inputs } = tab;
  try {
    return await work({ context, browser, tab, deadline });
  } catch (thrown) {
    if (context.signal.aborted) {
      // Finally needs a page that answers, which one that awaits a navigation does not.
      tab.channel.post('Page.stopLoading');
      throw context.signal.reason;
    }
    // A popup often closes itself a moment after its last click; this step is meant for its opener.
    const isUntouched = tab.wasClosed && inputs > 0 && tab.inputs === inputs;
    if (isUntouched && browser.currentTab) return await runStep(context, timeoutMs, work);
    throw withDialogs(thrown instanceof DocumentGone ? pageReplaced() : thrown, browser);
  } finally {
    if (browser.dialogs.current.length > 0) context.note({ dialogs: browser.dialogs.current });
    browser.dialogs.endStep();
  }
}

/** A dialog that came just before a failure is often the page's own account of it. */
function withDialogs(thrown: unknown, { dialogs }: Browser): unknown {
  const shown = [...dialogs.previous, ...dialogs.current];
  if (!(thrown instanceof KinenixError) || shown.length === 0) return thrown;
  const wasDismissed = shown.some((dialog) => /^\w+ dismissed/.test(dialog));
  const advice = wasDismissed ? ' To say yes to a dialog, give the click dialog: accept.' : '';
  return new KinenixError(thrown.name, thrown.message, {
    ...thrown,
    rootCause:
      `${thrown.rootCause ?? ''} Just before, the page showed a dialog (${shown.join('; ')}).`.trim(),
    fix: `${thrown.fix ?? ''}${advice}`,
  });
}

function noBrowser(): KinenixError {
  return new KinenixError('NoBrowser', 'no browser is open', {
    rootCause: 'No web.open or web.goto has opened one, or web.close has closed it.',
    fix: 'Put web.open before this step.',
    retryable: false,
  });
}

function pageReplaced(): KinenixError {
  return new KinenixError('PageReplaced', 'the page was replaced in the middle of the step', {
    rootCause:
      'The page reloaded or moved on by itself, so whether the step took effect is unknown.',
    fix: 'Before this step, wait with web.wait_for for something on the page where it comes to rest.',
  });
}
