import type { Value, ValueMap } from '../core/value.ts';
import type { Step } from '../flow/compiled.ts';
import type { Section } from '../records/types.ts';
import { evaluateValue } from './arguments.ts';
import { errorOf } from './attempts.ts';
import { failStep, runSteps } from './run-step.ts';
import { siteOfSection } from './site.ts';
import type { Frame, Jump, Run, Site } from './state.ts';
import { beginStep } from './step-records.ts';
import type { Stops } from './stops.ts';

/** Stands in the records for a flow's `## Variables`, when one of them cannot be evaluated. */
const VARIABLES_STEP: Step = { id: 'variables', name: 'Variables', action: '', parameters: {} };

/** Runs Steps, On Error and Finally, and returns what `flow.return` gave. See `frame.failure`. */
export async function runFlow(
  run: Run,
  frame: Frame,
  inputs: ValueMap,
  stops: Stops,
): Promise<Value> {
  const { flow } = frame.file;
  const siteOf = (section: Section): Site => siteOfSection(run, frame, section, stops);

  const site = siteOf('steps');
  const jump = (await setVariables(site, inputs)) ?? (await runSteps(flow.steps, site));

  if (jump?.leave === 'failed') {
    frame.failure = jump.failure;
    frame.error = jump.failure.variable;
    if (!stops.interrupt.aborted) await runSteps(flow.on_error_steps, siteOf('on_error'));
  }

  frame.status = frame.failure ? 'failed' : 'success';
  if (stops.interrupt.aborted) frame.status = 'interrupted';
  const lastJump = await runSteps(flow.finally_steps, siteOf('finally'));

  return returnedValue(lastJump) ?? returnedValue(jump);
}

function returnedValue(jump: Jump | undefined): Value {
  return jump?.leave === 'flow' ? jump.value : null;
}

async function setVariables(site: Site, inputs: ValueMap): Promise<Jump | undefined> {
  const { variables, file } = site.frame;
  try {
    for (const [name, value] of Object.entries(inputs)) variables.set(name, value);
    for (const [name, written] of Object.entries(file.flow.variables)) {
      if (!Object.hasOwn(inputs, name)) variables.set(name, evaluateValue(written, site));
    }
    return undefined;
  } catch (thrown) {
    const active = beginStep(VARIABLES_STEP, site);
    return failStep(active, errorOf(thrown, active));
  }
}
