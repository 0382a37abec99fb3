import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { counted } from '../core/words.ts';
import type { LineFile } from './line-file.ts';
import { chunksOf, parseSteps, stepLine } from './step-lines.ts';
import type { RunSummary } from './types.ts';

/** Whole or not at all. The draft has a fixed name, so that recovery reuses one that a kill left. */
export function writeFinalLog(path: string, summary: RunSummary, steps: LineFile): void {
  const draft = `${path}.part`;
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(draft, 'w');
  try {
    for (const piece of wholeLog(summary, steps)) writeFileSync(fd, piece);
    fsyncSync(fd);
    renameSync(draft, path);
  } catch (thrown) {
    rmSync(draft, { force: true });
    throw thrown;
  } finally {
    closeSync(fd);
  }
}

/** A whole log's JSON in pieces, one step a line, so that no run needs to fit in memory. */
export function* wholeLog(summary: RunSummary, steps: LineFile): Generator<Buffer> {
  const head = JSON.stringify(withMissingSteps(summary, countSteps(steps)), null, 2);
  yield Buffer.from(`${head.slice(0, -'\n}'.length)},\n  "step_results": [`);

  let separator = '\n    ';
  for (const chunk of chunksOf(steps)) {
    const sound = steps.mayBeSpoilt ? Buffer.concat(parseSteps(chunk).map(stepLine)) : chunk;
    if (sound.length === 0) continue;
    // Latin-1 passes every byte through as it is, without decoding it.
    const lines = sound.toString('latin1', 0, sound.length - 1).replaceAll('\n', ',\n    ');
    yield Buffer.from(separator + lines, 'latin1');
    separator = ',\n    ';
  }
  yield Buffer.from('\n  ]\n}\n');
}

/** The summary, saying how many steps are missing when only `keptSteps` of them can be given. */
export function withMissingSteps(summary: RunSummary, keptSteps: number): RunSummary {
  const missing = summary.metrics.total_steps - keptSteps;
  if (missing <= 0) return summary;
  const note = `- Incomplete: ${counted(missing, 'step')} could not be written to the worker's disk\n`;
  return { ...summary, missing_steps: missing, report_md: summary.report_md + note };
}

function countSteps(steps: LineFile): number {
  if (!steps.mayBeSpoilt) return steps.appendedLines;
  return chunksOf(steps).reduce((count, chunk) => count + parseSteps(chunk).length, 0);
}
