import { checkLiteral } from './check-parameters.ts';
import { ON_ERROR_VALUES, type Step } from './compiled.ts';
import type { Reporter } from './findings.ts';
import { handlerLine, type ParsedFlow } from './parsed-flow.ts';
import { NEVER_RETRIED, RETRY_SETTINGS } from './retry-settings.ts';

export function checkHandler(
  step: Step,
  parsed: ParsedFlow,
  stepsById: ReadonlyMap<string, Step>,
  report: Reporter,
): void {
  const handler = step.error_handler;
  if (!handler) return;
  const { on_error: onError, fallback_step_id: fallbackId } = handler;

  if (onError !== undefined && !ON_ERROR_VALUES.includes(onError)) {
    const choices = `use one of ${ON_ERROR_VALUES.join(', ')}`;
    const fix = report.suggest(onError, ON_ERROR_VALUES) ?? choices;
    report.error(handlerLine(parsed, step, 'on_error'), `unknown on_error '${onError}'`, fix);
  }

  for (const key of ['max_retries', 'retry_interval'] as const) {
    const value = handler[key];
    if (value === undefined) continue;
    const line = handlerLine(parsed, step, key);
    checkLiteral(key, RETRY_SETTINGS[key], value, line, report);
    if (NEVER_RETRIED.includes(step.action) && handler.max_retries !== 0) {
      const fix = 'put it on the step that can fail';
      report.warning(line, `'${key}' does nothing on ${step.action}`, fix);
    }
  }

  if (fallbackId !== undefined && !stepsById.has(fallbackId)) {
    const meant = stepsById.has(`step_${fallbackId}`) ? `step_${fallbackId}` : fallbackId;
    const fix = report.suggest(meant, stepsById.keys()) ?? "'kinenix compile' shows each step's id";
    const line = handlerLine(parsed, step, 'fallback_step_id');
    report.error(line, `no step in this file has the id '${fallbackId}'`, fix);
  }
}

/** A warning only: the run fails over such a circle just when every step in it fails. */
export function checkFallbackCircles(
  parsed: ParsedFlow,
  stepsById: ReadonlyMap<string, Step>,
  report: Reporter,
): void {
  const reachedFrom = new Map<Step, Step>();
  for (const first of stepsById.values()) {
    let step: Step | undefined = first;
    while (step && !reachedFrom.has(step)) {
      reachedFrom.set(step, first);
      const nextId: string | undefined = step.error_handler?.fallback_step_id;
      const next: Step | undefined = nextId === undefined ? undefined : stepsById.get(nextId);
      if (next && reachedFrom.get(next) === first) {
        const line = handlerLine(parsed, step, 'fallback_step_id');
        const fix = 'end the chain with a step that has no fallback; max_retries repeats a step';
        report.warning(line, `the fallbacks of '${next.id}' lead back to it`, fix);
      }
      step = next;
    }
  }
}
