import type { KinenixError } from '../core/errors.ts';
import { toText, type ValueMap } from '../core/value.ts';
import { evaluateTemplate } from '../expr/template.ts';
import type { FailureFacts } from '../records/types.ts';
import { captureEvidence, NO_EVIDENCE } from './evidence.ts';
import { decideFate } from './fate.ts';
import { outwardFrom } from './site.ts';
import type { ActiveStep, Failure, Fate } from './state.ts';
import { currentLoop, retriesAround } from './step-records.ts';

/** Gathers the facts of a failure at the step where it happened. */
export async function createFailure(active: ActiveStep, error: KinenixError): Promise<Failure> {
  const { site } = active;
  const { redactor } = site.run;
  const fate = decideFate(active, error);
  const seq = site.run.lastSeq + 1;

  const facts: FailureFacts = {
    exception: error.name,
    root_cause: redactor.text(rootCauseOf(active, error, fate)),
    suggested_fix: redactor.text(error.fix ?? 'No fix is known; start from the message.'),
    ...(fate.handled === 'retried' ? NO_EVIDENCE : await captureEvidence(site, seq)),
    handled: fate.handled,
    from_subflow: false,
    from_sub_step: false,
  };
  const original = errorVariable(active, error, facts);
  const message = chooseMessage(active, fate, original);
  return { ...fate, error, message, facts, variable: { ...original, message }, seq };
}

/** A stop that overrules a step's retries or `on_error` would otherwise show in no record. */
function rootCauseOf(failing: ActiveStep, error: KinenixError, { handled }: Fate): string {
  const cause = error.rootCause ?? error.message;
  const stop = outwardFrom(failing).find(({ site }) => site.stops.any.aborted)?.site.stops.any;
  if (handled !== 'stopped' || !stop || stop.reason === error) return cause;
  return `It was neither retried nor handled: ${stop.reason.message}. ${cause}`;
}

function errorVariable(active: ActiveStep, error: KinenixError, facts: FailureFacts): ValueMap {
  const { step_id, step_name, action, section, path, subflow, file, line } = active.position;
  const { exception, root_cause, suggested_fix, screenshot, page_url, page_title } = facts;
  const loop = currentLoop(active.site);
  return {
    message: active.site.run.redactor.text(error.message),
    type: error.type,
    ...{ step_id, step_name, action, section, path, subflow, file, line },
    ...{ exception, root_cause, suggested_fix, screenshot, page_url, page_title },
    loop: loop && { ...loop },
    retries: retriesAround(active),
  };
}

/** Applies the `error_message` of each step that the failure will pass, innermost first. */
function chooseMessage(failing: ActiveStep, fate: Fate, original: ValueMap): string {
  let message = toText(original.message ?? null);
  for (const active of outwardFrom(failing)) {
    const template = active.step.error_handler?.error_message;
    if (template) message = rewordMessage(template, active, { ...original, message }) || message;
    if (active === fate.handler) break;
  }
  return message;
}

function rewordMessage(template: string, { site }: ActiveStep, error: ValueMap): string {
  const scope = {
    ...site.scope,
    lenient: true,
    lookup: (name: string) => (name === 'error' ? error : site.scope.lookup(name)),
  };
  try {
    return site.run.redactor.text(toText(evaluateTemplate(template, scope)));
  } catch {
    // The failure is what matters; a broken rewording must not replace it.
    return '';
  }
}

/**
 * Sets `${error}` in the failing flow and in its callers, as far as the failure is theirs to know.
 * On Error and Finally keep the one that they started with.
 */
export function publishError(failing: ActiveStep, failure: Failure): void {
  for (const active of outwardFrom(failing)) {
    if (active === failure.handler && failure.handled === 'retried') return;
    const { frame, section } = active.site;
    if (section === 'steps') frame.error = failure.variable;
    else frame.error ??= failure.variable;
    if (section !== 'steps' && frame.failure) return;
  }
}
