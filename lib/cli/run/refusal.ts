import { KinenixError, type Problem } from '../../core/errors.ts';
import { EXIT } from '../../core/exit-codes.ts';
import { localTimestamp } from '../../core/time.ts';
import { counted } from '../../core/words.ts';
import { exitCodeFor, type Finding, isError } from '../../flow/findings.ts';
import { beforeFirstStep, outsideFailure } from '../../records/outside-failure.ts';
import type { RunHeader, StepRecord } from '../../records/types.ts';

/** Sums up why a flow was refused, at the place of its first error. */
export function invalidFlow(findings: readonly Finding[]): KinenixError {
  const errors = findings.filter(isError);
  const first = errors.find((error) => error.needsNewerKinenix) ?? errors[0];
  const exitCode = exitCodeFor(findings);
  const name = exitCode === EXIT.needsNewerKinenix ? 'NeedsNewerKinenix' : 'InvalidFlow';
  return new KinenixError(name, first?.message ?? 'the flow is invalid', {
    rootCause: `No step ran, because checking the bundle found ${counted(errors.length, 'error')}.`,
    fix: first?.fix ?? "Run 'kinenix validate' on the bundle, and mend what it lists.",
    place: first?.place,
    exitCode,
  });
}

/** The one step of a run that could not start: under cron, nobody sees stderr. */
export function refusalRecord(header: RunHeader, exception: string, problem: Problem): StepRecord {
  return {
    seq: 1,
    ...beforeFirstStep(header),
    file: problem.place?.file ?? null,
    line: problem.place?.line ?? null,
    status: 'failed',
    end_time: localTimestamp(),
    duration_seconds: 0,
    retries: 0,
    output: null,
    error_type: 'Technical',
    error_message: problem.message,
    failure: outsideFailure({
      exception,
      root_cause: problem.rootCause ?? problem.message,
      suggested_fix: problem.fix ?? '',
    }),
  };
}
