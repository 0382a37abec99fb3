import type { Problem } from '../core/errors.ts';
import { explainError } from '../core/explain-error.ts';
import { writeFinalLog } from '../records/final-log.ts';
import { LineFile } from '../records/line-file.ts';
import { finalLogPath, liveLogPath } from '../records/log-paths.ts';
import type { StepSink } from '../records/sink.ts';
import type { RunHeader, RunSummary } from '../records/types.ts';

export interface RecordingOptions {
  header: RunHeader;
  /** The bundle's `logs/`, or `--log-dir`. */
  logRoot: string;
  /** The `--hub` flag. */
  hubUrl: string | undefined;
  keepLogsMs: number | undefined;
  warn(problem: Problem): void;
}

export interface Recording extends StepSink {
  /** The live log. A step is in it when `stepEnded` returns. */
  logPath: string;
  finish(summary: RunSummary): Promise<{ finalLogPath: string | undefined }>;
}

/** Writes a run's logs. Nothing here throws or fails the run. */
export async function startRecording(options: RecordingOptions): Promise<Recording> {
  const log = new LineFile(liveLogPath(options.logRoot, options.header));
  return {
    logPath: log.path,
    stepStarted(): void {},
    stepEnded(step): void {
      log.append(Buffer.from(`${JSON.stringify(step)}\n`), step.status === 'failed');
    },
    async finish(summary) {
      const path = finalLogPath(log.path, summary);
      const missing = log.lostLines > 0 && { missing_steps: log.lostLines };
      try {
        await writeFinalLog(path, { ...summary, ...missing }, log);
        return { finalLogPath: path };
      } catch (thrown) {
        const { message, rootCause, fix } = explainError(thrown);
        options.warn({
          level: 'warning',
          message: `cannot write the log: ${message}`,
          rootCause,
          fix,
        });
        return { finalLogPath: undefined };
      } finally {
        log.close();
      }
    },
  };
}
