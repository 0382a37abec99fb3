import { KinenixError } from '../core/errors.ts';
import { isMap, toText } from '../core/value.ts';
import { evaluateCondition } from '../expr/condition.ts';
import type { Step } from '../flow/compiled.ts';
import { errorOf, runAttempts } from './attempts.ts';
import { createFailure, publishError } from './failure.ts';
import { fallbackLoops } from './fate.ts';
import type { ActiveStep, Failure, Jump, Run, Site } from './state.ts';
import { beginStep, recordFailure, recordSkipped, recordSuccess } from './step-records.ts';

const LONGEST_WITHOUT_YIELD_MS = 20;

export async function runSteps(steps: readonly Step[], site: Site): Promise<Jump | undefined> {
  for (const step of steps) {
    const jump = await runStep(step, site);
    if (jump) return jump;
  }
  return undefined;
}

async function runStep(step: Step, site: Site): Promise<Jump | undefined> {
  const active = beginStep(step, site);
  if (performance.now() - site.run.lastYieldMs > LONGEST_WITHOUT_YIELD_MS) {
    await yieldTurn(site.run);
  }

  try {
    site.stops.any.throwIfAborted();
    if (isSkipped(active)) {
      recordSkipped(active, `condition is false: ${step.condition}`);
      return undefined;
    }
    const result = await runAttempts(active);
    if (active.jump?.leave !== 'failed') {
      if (step.output_var) site.frame.variables.set(step.output_var, result);
      recordSuccess(active, result);
      return active.jump;
    }
  } catch (thrown) {
    return failStep(active, errorOf(thrown, active));
  }

  const { failure } = active.jump;
  recordFailure(active, failure, step.action === 'flow.call' ? 'subflow' : 'sub_step');
  return afterFailure(active, failure);
}

/** Ends a step with a failure of its own. */
export async function failStep(active: ActiveStep, error: KinenixError): Promise<Jump | undefined> {
  active.retriesLeft = 0;
  const isCircle = fallbackLoops(active) && !active.site.stops.any.aborted;
  const failure = await createFailure(active, isCircle ? loopError(active, error) : error);
  recordFailure(active, failure);
  publishError(active, failure);
  return afterFailure(active, failure);
}

/** Steps that never wait would otherwise starve signals, timers and delivery. */
async function yieldTurn(run: Run): Promise<void> {
  await new Promise(setImmediate);
  run.lastYieldMs = performance.now();
}

function isSkipped({ step, site }: ActiveStep): boolean {
  // On logic.if the condition picks a branch instead.
  if (step.condition === undefined || step.action === 'logic.if') return false;
  return !evaluateCondition(step.condition, site.scope);
}

/** Carries out the fate that was decided when the failure happened. */
async function afterFailure(active: ActiveStep, failure: Failure): Promise<Jump | undefined> {
  const { step, site } = active;
  emptyOutputs(active);

  if (failure.handler === active) {
    if (failure.handled === 'fallback') return runFallback(step, site);
    return failure.handled === 'next_item' ? { leave: 'item', value: null } : undefined;
  }
  if (site.section === 'finally' && failure.handler?.site.frame !== site.frame) {
    site.frame.failure ??= failure;
    site.frame.status = site.frame.status === 'interrupted' ? 'interrupted' : 'failed';
    return undefined;
  }
  return { leave: 'failed', failure };
}

/** So that the next item never sees what this step gave the last one. */
function emptyOutputs({ step, site }: ActiveStep): void {
  const { outputs } = step.parameters;
  const names = isMap(outputs) ? Object.values(outputs).map(toText) : [];
  if (step.output_var) names.push(step.output_var);
  for (const name of names) site.frame.variables.set(name, null);
}

function loopError({ step }: ActiveStep, error: KinenixError): KinenixError {
  const fallback = step.error_handler?.fallback_step_id;
  return new KinenixError(
    'FallbackLoop',
    `the fallback '${fallback}' leads in a circle: ${error.message}`,
    {
      rootCause: error.rootCause,
      fix: 'End the chain with a step that has no fallback_step_id.',
      type: error.type,
    },
  );
}

async function runFallback(failed: Step, site: Site): Promise<Jump | undefined> {
  const id = failed.error_handler?.fallback_step_id ?? '';
  const fallback = site.frame.file.stepsById.get(id);
  if (!fallback) throw new Error(`validation let the unknown fallback ${id} through`);
  const jump = await runStep(fallback, { ...site, fallbacks: [...site.fallbacks, failed.id, id] });
  // A fallback that is written in a loop may stand in for a step that is in none.
  const leavesLoop = jump?.leave === 'loop' || jump?.leave === 'item';
  return leavesLoop && site.boundItems.length === 0 ? undefined : jump;
}
