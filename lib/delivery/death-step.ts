import { localTimestamp } from '../core/time.ts';
import { beforeFirstStep, outsideFailure } from '../records/outside-failure.ts';
import type { FailedStep, StepPosition, StepRecord } from '../records/types.ts';
import type { Progress } from './marker.ts';
import type { EntryLabel } from './outbox.ts';

export const WORKER_DIED = 'WorkerDied';

/** The failed step that closes a dead run, at the place where it was last known to be. */
export function deathStep(
  label: EntryLabel,
  progress: Progress | undefined,
  last: StepRecord | undefined,
): FailedStep {
  const lastSeq = last?.seq ?? 0;
  // Steps that ended after the marker was written mean that its own step is over.
  const stepInProgress = progress && progress.after_seq >= lastSeq ? progress.step : null;
  const position = stepInProgress ?? (last ? justAfter(last) : beforeFirstStep(label.header));
  const endTime = progress ? localTimestamp(progress.alive_at_ms) : position.start_time;
  const durationMs = progress && stepInProgress ? progress.elapsed_ms - progress.step_began_ms : 0;
  const moment = stepInProgress
    ? 'during this step'
    : `${last ? 'just after this' : 'before the first'} step`;

  return {
    ...position,
    // Steps that never reached the disk keep their numbers.
    seq: Math.max(lastSeq, progress?.after_seq ?? 0) + 1,
    status: 'failed',
    end_time: endTime,
    duration_seconds: durationMs / 1000,
    retries: 0,
    output: null,
    error_type: 'Technical',
    error_message: `the worker died ${moment}`,
    failure: outsideFailure({
      exception: WORKER_DIED,
      root_cause:
        'The process ended with no time to finish the run: it was killed or ran out of memory, ' +
        'or the machine lost power or restarted. On Error and Finally did not run to their end.',
      suggested_fix:
        `Check whether the step took effect before running it again. On ${label.worker_id}, ` +
        "'last -x' shows restarts and 'journalctl -k' shows kills for lack of memory.",
    }),
  };
}

function justAfter(step: StepRecord): StepPosition {
  const { section, step_id, step_name, action, file, line, path, subflow, loop } = step;
  return {
    section,
    step_id,
    step_name,
    action,
    file,
    line,
    path,
    subflow,
    loop,
    start_time: step.end_time,
  };
}
