import type { ActionDeclarations } from '../core/action.ts';
import { checkFallbackCircles, checkHandler } from './check-handler.ts';
import { checkAction } from './check-parameters.ts';
import type { Step } from './compiled.ts';
import { isError, type Reporter } from './findings.ts';
import { BRANCHES, gives, handlerLine, lineOf, type ParsedFlow, SECTIONS } from './parsed-flow.ts';

const OWNERS = { sub_steps: ['logic.loop', 'logic.if'], else_steps: ['logic.if'] };

/** Every check of a file's steps that needs no other file. */
export function checkSteps(
  parsed: ParsedFlow,
  stepsById: ReadonlyMap<string, Step>,
  actions: ActionDeclarations,
  report: Reporter,
): void {
  function checkList(steps: readonly Step[], inLoop: boolean): void {
    for (const step of steps) {
      checkAction(step, parsed, actions, report);
      checkHandler(step, parsed, stepsById, report);
      if (!inLoop) checkOutsideLoop(step, parsed, report);
      const isKnown = actions.has(step.action);
      if (isKnown) checkBranches(step, parsed, report);
      // An unknown action may be a misspelt loop.
      checkList(step.sub_steps ?? [], inLoop || step.action === 'logic.loop' || !isKnown);
      checkList(step.else_steps ?? [], inLoop);
    }
  }

  if (parsed.flow.steps.length === 0 && !report.findings.some(isError)) {
    const fix = 'add one such as ### 1. Wait (`logic.delay`), outside any code fence';
    report.error(undefined, 'this flow has no steps', fix);
  }
  for (const { field } of SECTIONS) checkList(parsed.flow[field], false);
  checkFallbackCircles(parsed, stepsById, report);
  if (parsed.flow.requires === null) warnOfNewerFeature(parsed, stepsById, report);
}

function checkOutsideLoop(step: Step, parsed: ParsedFlow, report: Reporter): void {
  if (step.action === 'logic.break' || step.action === 'logic.next') {
    const fix = "indent it under a loop's Sub-steps; a subflow ends with flow.return";
    report.error(lineOf(parsed, step), `${step.action} is outside any loop of this file`, fix);
  }
  if (step.error_handler?.on_error === 'next_item') {
    const fix = "put it on a step under a loop's Sub-steps, such as the one that calls a subflow";
    const line = handlerLine(parsed, step, 'on_error');
    report.error(line, 'next_item is outside any loop of this file', fix);
  }
}

function checkBranches(step: Step, parsed: ParsedFlow, report: Reporter): void {
  for (const { title, field } of BRANCHES) {
    if (!step[field] || OWNERS[field].includes(step.action)) continue;
    const fix = `only ${OWNERS[field].join(' and ')} can have them`;
    report.error(lineOf(parsed, step, field), `${step.action} takes no ${title}`, fix);
  }
  const isIdle = !step.sub_steps && !step.else_steps && step.output_var === undefined;
  if (isIdle && OWNERS.sub_steps.includes(step.action)) {
    const fix = 'add - **Sub-steps:**, and indent the steps below it';
    report.warning(lineOf(parsed, step), `this ${step.action} has no steps to run`, fix);
  }
}

/** A worker older than 0.2.0b4 would run On Error and Finally as ordinary steps. */
function warnOfNewerFeature(
  parsed: ParsedFlow,
  stepsById: ReadonlyMap<string, Step>,
  report: Reporter,
): void {
  const uses: [feature: string, line: number | undefined][] = [];
  for (const { title, field } of SECTIONS) {
    const [first] = parsed.flow[field];
    if (first && field !== 'steps') uses.push([title, lineOf(parsed, first)]);
  }
  for (const key of ['item_label', 'inherit_config']) {
    const step = stepsById.values().find((candidate) => gives(parsed, candidate, key));
    if (step) uses.push([key, lineOf(parsed, step, key)]);
  }
  if (uses.length === 0) return;
  const features = uses.map(([feature]) => feature).join(', ');
  const fix = "add '> Requires: kinenix>=0.2.0b4' under the title";
  report.warning(uses[0]?.[1], `this flow uses ${features} but has no Requires line`, fix);
}
