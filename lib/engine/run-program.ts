import { type ErrorType, KinenixError } from '../core/errors.ts';
import { sleep } from '../core/sleep.ts';
import { formatDuration } from '../core/time.ts';
import type { ItemCounts, RunStatus } from '../records/types.ts';
import { runFlow } from './run-flow.ts';
import { SessionTable } from './sessions.ts';
import type { Frame, Run, RunSetup } from './state.ts';
import { Variables } from './variables.ts';
import { labelsItsWork, WorkItems } from './work-items.ts';

export interface RunOutcome {
  status: RunStatus;
  /** Of the failure that failed the run. */
  errorType: ErrorType | undefined;
  items: ItemCounts | null;
}

/** Runs a checked flow to its end, telling the sinks of every step. */
export async function runProgram(setup: RunSetup): Promise<RunOutcome> {
  const { program, interrupt } = setup;
  const run: Run = {
    ...setup,
    items: new WorkItems(await labelsItsWork(program)),
    unsharedLists: new WeakSet(),
    lastSeq: 0,
    lastYieldMs: performance.now(),
  };
  const frame: Frame = {
    file: program.main,
    caller: undefined,
    subflow: null,
    depth: 0,
    config: program.bundle.config,
    variables: new Variables(run),
    sessions: new SessionTable(),
    error: null,
    status: 'running',
    failure: undefined,
  };

  const ended = new AbortController();
  const any = AbortSignal.any([interrupt, timeLimit(setup.timeoutMs, ended.signal)]);
  try {
    await runFlow(run, frame, setup.variables, { interrupt, any });
  } finally {
    ended.abort();
    await frame.sessions.closeAll();
  }

  const status = frame.failure ? 'failed' : 'success';
  return {
    status: interrupt.aborted ? 'interrupted' : status,
    errorType: frame.failure?.error.type,
    items: run.items.counts,
  };
}

function timeLimit(timeoutMs: number | undefined, ended: AbortSignal): AbortSignal {
  const limit = new AbortController();
  if (timeoutMs === undefined) return limit.signal;

  const message = `the run reached its time limit of ${formatDuration(timeoutMs / 1000)}`;
  const error = new KinenixError('RunTimeout', message, {
    rootCause: 'The run took longer than --timeout allows; this step was in progress.',
    fix: 'Find the slow steps in v_steps, or raise --timeout.',
  });
  sleep(timeoutMs, ended).then(
    () => limit.abort(error),
    () => {},
  );
  return limit.signal;
}
