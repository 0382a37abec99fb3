import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { unlessThrown } from '../core/unless-thrown.ts';
import { writeFinalLog } from '../records/final-log.ts';
import type { LineFile } from '../records/line-file.ts';
import { finalLogPath } from '../records/log-paths.ts';
import { chunksOf, parseSteps, stepLine } from '../records/step-lines.ts';
import { RunTally } from '../records/tally.ts';
import type { ItemCounts, RunSummary, StepPosition, StepRecord } from '../records/types.ts';
import { deathStep, WORKER_DIED } from './death-step.ts';
import { type Progress, readMarker } from './marker.ts';
import type { EntryLabel } from './outbox.ts';
import type { OutboxEntry } from './outbox-entry.ts';

/** Does what a run's own process left undone: its summary, its last steps and its final log. */
export async function settleRun(
  entry: OutboxEntry,
  label: EntryLabel,
): Promise<{ summary: RunSummary; wasDead: boolean }> {
  const marker = readMarker(entry.folder);
  let summary: RunSummary;
  if (marker?.summary) {
    summary = marker.summary;
    await addUnwritten(entry.steps, marker.unwritten);
  } else {
    summary = await closeDeadRun(label, entry.steps, marker);
    entry.end(summary);
  }

  const finalPath = finalLogPath(label.log_path, summary);
  // Logs that were moved or deleted stay gone, and delivery does not depend on them.
  if (existsSync(label.log_path) && !existsSync(finalPath)) {
    unlessThrown(() => writeFinalLog(finalPath, summary, entry.steps));
  }
  return { summary, wasDead: !marker?.summary };
}

async function addUnwritten(steps: LineFile, unwritten: readonly StepRecord[]): Promise<void> {
  if (unwritten.length === 0) return;
  const lastSeq = (await readThrough(steps, () => {}))?.seq ?? 0;
  for (const step of unwritten) if (step.seq > lastSeq) steps.append(stepLine(step), true);
}

async function closeDeadRun(
  label: EntryLabel,
  steps: LineFile,
  progress: Progress | undefined,
): Promise<RunSummary> {
  const tally = new RunTally();
  let secondsInSteps = 0;
  let previousPath = '';
  const last = await readThrough(steps, (step) => {
    tally.add(step);
    // A loop or a call follows the steps inside it, whose time is counted already.
    if (!previousPath.startsWith(`${step.path} > `)) secondsInSteps += step.duration_seconds;
    previousPath = step.path;
  });

  // A recovery that was itself cut short has added it already.
  const death = last?.failure?.exception === WORKER_DIED ? last : deathStep(label, progress, last);
  if (death !== last) {
    steps.append(stepLine(death), true);
    tally.add(death);
  }
  const summary = tally.summarize(label.header, {
    status: 'failed',
    workerId: label.worker_id,
    durationSeconds: progress ? progress.elapsed_ms / 1000 : secondsInSteps,
    items: withItemFailed(progress?.items ?? null, death),
    endTime: death.end_time,
  });
  // The numbers also count the steps whose lines are gone.
  return { ...summary, metrics: { ...summary.metrics, total_steps: death.seq } };
}

/** Gives the last step. A long log must not hold up the run that came across it. */
async function readThrough(
  steps: LineFile,
  visit: (step: StepRecord) => void,
): Promise<StepRecord | undefined> {
  let last: StepRecord | undefined;
  for (const chunk of chunksOf(steps)) {
    for (last of parseSteps(chunk)) visit(last);
    await nextTurn();
  }
  return last;
}

/** The item in hand counts as failed, not as not reached: a part of its work may be done. */
function withItemFailed(items: ItemCounts | null, death: StepPosition): ItemCounts | null {
  if (!items || !death.loop || death.section !== 'steps') return items;
  return { ...items, failed: Math.min(items.failed + 1, items.total - items.done) };
}
