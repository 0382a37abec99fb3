import type { KinenixError } from '../core/errors.ts';
import type { Handled } from '../records/types.ts';
import { outwardFrom } from './site.ts';
import type { ActiveStep, Fate } from './state.ts';

const HANDLED_BY_ON_ERROR: Partial<Record<string, Handled>> = {
  continue: 'continued',
  next_item: 'next_item',
  ignore: 'ignored',
};

/**
 * Finds the step that will deal with a failure. Deciding at once lets the failing step's record
 * say its final fate, and the steps around it only carry the decision out.
 */
export function decideFate(failing: ActiveStep, error: KinenixError): Fate {
  let innermostInOnError: ActiveStep | undefined;

  for (const active of outwardFrom(failing)) {
    const { section, stops, frame, parent } = active.site;
    if (stops.any.aborted) break;

    const handled = ownHandling(active, error);
    if (handled) return { handled, handler: active };

    if (section === 'on_error') innermostInOnError ??= active;
    const leavesFlow = parent === frame.caller;
    if (leavesFlow && innermostInOnError) {
      return { handled: 'continued', handler: innermostInOnError };
    }
    // A flow passes only its first failure to its caller; a later one, in Finally, shares its fate.
    if (leavesFlow && frame.failure) {
      return { handled: frame.failure.handled, handler: frame.failure.handler };
    }
  }
  return { handled: 'stopped', handler: undefined };
}

function ownHandling(active: ActiveStep, error: KinenixError): Handled | undefined {
  if (active.retriesLeft > 0 && error.retryable) return 'retried';
  const { fallback_step_id: fallback, on_error: onError } = active.step.error_handler ?? {};
  if (fallback !== undefined) return fallbackLoops(active) ? undefined : 'fallback';
  return onError && HANDLED_BY_ON_ERROR[onError];
}

/** Whether this step's fallback is a step that the chain of fallbacks has already been through. */
export function fallbackLoops({ step, site }: ActiveStep): boolean {
  const fallback = step.error_handler?.fallback_step_id;
  return fallback !== undefined && (fallback === step.id || site.fallbacks.includes(fallback));
}
