import { join } from 'node:path';
import { ACTIONS } from '../../actions/index.ts';
import type { Problem } from '../../core/errors.ts';
import { EXIT, type ExitCode } from '../../core/exit-codes.ts';
import { workerId } from '../../core/home.ts';
import { parseDurationMs } from '../../core/time.ts';
import { toText, type Value } from '../../core/value.ts';
import { startRecording } from '../../delivery/recording.ts';
import { type RunOutcome, runProgram } from '../../engine/run-program.ts';
import { checkBundle } from '../../flow/check-bundle.ts';
import { isError } from '../../flow/findings.ts';
import { hubUrl } from '../../hub/settings.ts';
import { createRunHeader } from '../../records/run-header.ts';
import type { StepSink } from '../../records/sink.ts';
import { RunTally } from '../../records/tally.ts';
import type { RunSummary } from '../../records/types.ts';
import { printProblem } from '../problem.ts';
import { concealFindings } from './conceal-findings.ts';
import { RunDisplay } from './display.ts';
import type { RunOptions } from './options.ts';
import { claimFlow } from './overlap.ts';
import { createRedactor, redactProblem } from './redactor.ts';
import { invalidFlow, refusalRecord } from './refusal.ts';
import { exitOnCrash, listenForStop } from './signals.ts';

/** Wires one run together: check, lock, engine, and the sinks that show and record it. */
export async function runBundle(path: string, options: RunOptions): Promise<ExitCode> {
  const startedMs = performance.now();
  const interrupt = listenForStop();
  const chosenHub = options.hubUrl && hubUrl(options.hubUrl);
  const checked = await checkBundle(path, {
    actions: ACTIONS,
    variableNames: Object.keys(options.variables),
    configFile: options.configFile,
  });
  const { bundle, program } = checked;
  const redactor = createRedactor(checked, options.variables);
  const findings = concealFindings(checked.findings, redactor);
  const print = (problem: Problem): void => printProblem(redactProblem(problem, redactor));
  exitOnCrash(print);

  const header = createRunHeader(checked.flowName, durationMs(bundle.config.expect_every));
  const display = new RunDisplay(header, options);
  if (!options.quiet || findings.some(isError)) findings.forEach(print);

  const overlap = options.allowOverlap ? undefined : claimFlow(checked.flowPath);
  const recording = await startRecording({
    header,
    logRoot: options.logDirectory ?? join(bundle.directory, 'logs'),
    hubUrl: chosenHub,
    keepLogsMs: durationMs(bundle.config.keep_logs),
    warn: (problem) => display.interject(() => print(problem)),
  });
  // Only now, so that every run id which was shown is on record, whatever kills the run.
  display.start();
  const tally = new RunTally();
  const recorders: StepSink[] = [
    recording,
    { stepStarted() {}, stepEnded: (step) => tally.add(step) },
  ];

  let outcome: RunOutcome = { status: 'failed', errorType: 'Technical', items: null };
  const refusal = program ? overlap : invalidFlow(findings);
  if (refusal) {
    if (refusal === overlap) print(refusal);
    const record = refusalRecord(header, refusal.name, redactProblem(refusal, redactor));
    for (const sink of recorders) sink.stepEnded(record);
  } else if (program) {
    outcome = await runProgram({
      program,
      actions: ACTIONS,
      header,
      variables: options.variables,
      redactor,
      sinks: [...recorders, display],
      logPath: recording.logPath,
      interrupt,
      timeoutMs: options.timeoutMs,
      warn: (message) => display.warn(message),
    });
  }

  const durationSeconds = Math.round(performance.now() - startedMs) / 1000;
  const summary = tally.summarize(header, { ...outcome, durationSeconds, workerId: workerId() });
  const { finalLogPath } = await recording.finish(summary);
  display.finish(summary, finalLogPath);
  return refusal?.exitCode ?? exitCodeOf(outcome, summary, options.strict);
}

function durationMs(setting: Value | undefined): number | undefined {
  return parseDurationMs(toText(setting ?? null));
}

function exitCodeOf(outcome: RunOutcome, summary: RunSummary, strict: boolean): ExitCode {
  switch (outcome.status) {
    case 'interrupted':
      return EXIT.interrupted;
    case 'failed':
      return outcome.errorType === 'Business' ? EXIT.businessFailure : EXIT.technicalFailure;
    case 'success':
      return strict && summary.failure_count > 0 ? EXIT.failuresOnTheWay : EXIT.success;
  }
}
