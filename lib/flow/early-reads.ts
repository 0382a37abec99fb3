import { toText } from '../core/value.ts';
import { type Flow, type Step, walkSteps } from './compiled.ts';
import type { Read, Usage } from './usage.ts';

/** The reads in Steps that must come before whichever step sets their variable. */
export function findEarlyReads(flow: Flow, usage: Usage): Set<Read> {
  const steps = [...walkSteps(flow.steps)];
  // A fallback runs a step out of its turn.
  const hasFallback = steps.some((step) => step.error_handler?.fallback_step_id !== undefined);
  if (hasFallback || usage.setsUnknownNames) return new Set();

  const positions = new Map(steps.map((step, position) => [step, position]));
  const loopEnds = outermostLoopEnds(steps);
  const guarded = new Set(usage.reads.filter((read) => read.optional).map(({ path }) => path[0]));

  function isEarly({ path: [name = ''], step, key }: Read): boolean {
    const [setter, secondSetter] = usage.setters.get(name) ?? [];
    const position = step && positions.get(step);
    if (!step || !setter || position === undefined) return false;
    if (guarded.has(name) || key === 'item_label') return false;
    if (setter === step && !secondSetter && key === 'value') {
      return !toText(step.parameters.value ?? null).includes('ifelse');
    }
    // In a loop, a step further down may have run in an earlier pass.
    const lastThatMayHaveRun = loopEnds.get(step) ?? position - 1;
    return (positions.get(setter) ?? Infinity) > lastThatMayHaveRun;
  }

  return new Set(usage.reads.filter(isEarly));
}

/** For each step inside a loop, the position of the last step of its outermost loop. */
function outermostLoopEnds(steps: readonly Step[]): Map<Step, number> {
  const ends = new Map<Step, number>();
  for (const [position, step] of steps.entries()) {
    if (step.action !== 'logic.loop' || ends.has(step)) continue;
    const body = [...walkSteps(step.sub_steps ?? [])];
    for (const inner of body) ends.set(inner, position + body.length);
  }
  return ends;
}
