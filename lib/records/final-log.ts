import { closeSync, openSync, writeFileSync } from 'node:fs';
import { replaceFile } from '../core/replace-file.ts';
import type { LineFile } from './line-file.ts';
import type { RunSummary } from './types.ts';

const CHUNK_BYTES = 64 * 1024;

export function writeFinalLog(path: string, summary: RunSummary, steps: LineFile): Promise<void> {
  return replaceFile(path, async (draft) => {
    const fd = openSync(draft, 'w');
    try {
      for (const chunk of wholeLog(summary, steps)) writeFileSync(fd, chunk);
    } finally {
      closeSync(fd);
    }
  });
}

/** A whole log's JSON in pieces, one step a line, so that no run needs to fit in memory. */
export function* wholeLog(summary: RunSummary, steps: LineFile): Generator<Buffer> {
  const fields = JSON.stringify(summary, null, 2).slice(0, -'\n}'.length);
  yield Buffer.from(`${fields},\n  "step_results": [`);

  let separator = '\n    ';
  for (let offset = 0; ; ) {
    const chunk = steps.read(offset, CHUNK_BYTES);
    if (chunk.length === 0) break;
    offset += chunk.length;
    // Latin-1 passes every byte through as it is, without decoding it.
    const lines = chunk.toString('latin1', 0, chunk.length - 1).replaceAll('\n', ',\n    ');
    yield Buffer.from(separator + lines, 'latin1');
    separator = ',\n    ';
  }
  yield Buffer.from('\n  ]\n}\n');
}
