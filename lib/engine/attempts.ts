import { KinenixError } from '../core/errors.ts';
import { explainError } from '../core/explain-error.ts';
import { sleep } from '../core/sleep.ts';
import type { Value } from '../core/value.ts';
import { NEVER_RETRIED, RETRY_SETTINGS } from '../flow/retry-settings.ts';
import { evaluateArguments } from './arguments.ts';
import { createContext } from './context.ts';
import type { ActiveStep } from './state.ts';
import { announce } from './step-records.ts';

/**
 * Runs a step's action until it succeeds or its retries are spent, and returns its result.
 * Throws the step's own error; the failure of a step inside it is left in `active.jump`.
 */
export async function runAttempts(active: ActiveStep): Promise<Value> {
  const { items } = active.site.run;
  const itemsBefore = items.counts;
  const intervalMs = readRetrySettings(active);

  for (;;) {
    let error: KinenixError;
    try {
      const result = await attempt(active);
      const inner = active.jump?.leave === 'failed' ? active.jump.failure : undefined;
      if (inner?.handler !== active || inner.handled !== 'retried') return result;
      error = inner.error;
    } catch (thrown) {
      error = errorOf(thrown, active);
      if (active.retriesLeft === 0 || !error.retryable) throw error;
    }

    active.jump = undefined;
    announce(active);
    // If the wait is cut short, this step carries the failure that it was about to retry.
    await sleep(intervalMs, active.site.stops.any).catch(() => Promise.reject(error));
    active.retriesLeft--;
    active.retriesMade++;
    // A subflow that is called again goes through its items again.
    items.counts = itemsBefore;
  }
}

/** Libraries wrap a signal's reason in errors of their own; the reason is the true cause. */
export function errorOf(thrown: unknown, { site }: ActiveStep): KinenixError {
  const wasCutShort = site.stops.any.aborted && !(thrown instanceof KinenixError);
  return explainError(wasCutShort ? site.stops.any.reason : thrown);
}

/** Sets the retries left, and returns the wait between them. */
function readRetrySettings(active: ActiveStep): number {
  const { error_handler: handler, action } = active.step;
  if (!handler || NEVER_RETRIED.includes(action)) return 0;
  const settings = evaluateArguments(RETRY_SETTINGS, { ...handler }, active.site);
  active.retriesLeft = settings.max_retries;
  return settings.retry_interval * 1000;
}

async function attempt(active: ActiveStep): Promise<Value> {
  const { step, site } = active;
  const action = site.run.actions.get(step.action);
  if (!action) throw new Error(`validation let the unknown action ${step.action} through`);

  const args = evaluateArguments(action.parameters, step.parameters, site);
  const result = (await action.run(args, createContext(active))) ?? null;
  site.run.redactor.learnInside(result);
  return result;
}
