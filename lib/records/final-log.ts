import { closeSync, openSync, writeFileSync } from 'node:fs';
import { replaceFile } from '../core/replace-file.ts';
import type { LineFile } from './line-file.ts';
import { chunksOf, parseSteps, stepLine } from './step-lines.ts';
import type { RunSummary } from './types.ts';

export function writeFinalLog(path: string, summary: RunSummary, steps: LineFile): Promise<void> {
  return replaceFile(path, async (draft) => {
    const fd = openSync(draft, 'w');
    try {
      for (const piece of wholeLog(summary, steps)) writeFileSync(fd, piece);
    } finally {
      closeSync(fd);
    }
  });
}

/** A whole log's JSON in pieces, one step a line, so that no run needs to fit in memory. */
export function* wholeLog(summary: RunSummary, steps: LineFile): Generator<Buffer> {
  const fields = JSON.stringify(withMissingSteps(summary, countSteps(steps)), null, 2).slice(
    0,
    -'\n}'.length,
  );
  yield Buffer.from(`${fields},\n  "step_results": [`);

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
  return missing > 0 ? { ...summary, missing_steps: missing } : summary;
}

function countSteps(steps: LineFile): number {
  if (!steps.mayBeSpoilt) return steps.appendedLines;
  return chunksOf(steps).reduce((count, chunk) => count + parseSteps(chunk).length, 0);
}
