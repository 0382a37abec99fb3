import { existsSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { localTimestamp } from '../core/time.ts';
import { LineFile } from './line-file.ts';
import { chunksOf, parseSteps } from './step-lines.ts';

const DATE_FOLDER = /^\d{4}-\d\d-\d\d$/;
const LOG_FILE = /^\d{6}_(.+?)(?:\.jsonl|_(?:success|failed|interrupted)\.json)$/;

/**
 * Removes a flow's logs that were last written before `cutoffMs`, with the screenshots of their
 * failures. Whatever else people keep in these folders stays.
 */
export function removeOldLogs(flowFolder: string, cutoffMs: number, keptRunIds: Set<string>): void {
  if (!existsSync(flowFolder)) return;
  const cutoffDate = localTimestamp(Math.max(0, cutoffMs)).slice(0, 10);
  const dates = readdirSync(flowFolder).filter(
    (name) => DATE_FOLDER.test(name) && name <= cutoffDate,
  );

  for (const folder of dates.map((date) => join(flowFolder, date))) {
    for (const name of readdirSync(folder)) {
      const runId = LOG_FILE.exec(name)?.[1];
      const path = join(folder, name);
      if (!runId || keptRunIds.has(runId) || !isOlder(path, cutoffMs)) continue;
      if (name.endsWith('.jsonl')) removeScreenshots(path, cutoffMs);
      rmSync(path, { force: true });
    }
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  }
}

function removeScreenshots(liveLogPath: string, cutoffMs: number): void {
  const log = new LineFile(liveLogPath);
  try {
    for (const chunk of chunksOf(log)) {
      if (!chunk.includes('"screenshot":"')) continue;
      for (const step of parseSteps(chunk)) {
        const path = step.failure?.screenshot;
        // A newer file of the same name is not this run's.
        if (path && isAbsolute(path) && isOlder(path, cutoffMs)) rmSync(path, { force: true });
      }
    }
  } finally {
    log.close();
  }
}

function isOlder(path: string, cutoffMs: number): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return !!stats?.isFile() && stats.mtimeMs < cutoffMs;
}
