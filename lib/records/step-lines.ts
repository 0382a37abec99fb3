import type { LineFile } from './line-file.ts';
import type { StepRecord } from './types.ts';

const CHUNK_BYTES = 64 * 1024;

export function stepLine(step: StepRecord): Buffer {
  return Buffer.from(`${JSON.stringify(step)}\n`);
}

/** The steps in whole lines of a log. A line that a crash or the disk has spoilt is left out. */
export function parseSteps(lines: Buffer): StepRecord[] {
  const steps: StepRecord[] = [];
  for (const line of lines.toString().split('\n')) {
    if (line === '') continue;
    try {
      const step = JSON.parse(line);
      if (Number.isInteger(step.seq)) steps.push(step);
    } catch {}
  }
  return steps;
}

/** All of a file, some whole lines at a time. */
export function* chunksOf(file: LineFile): Generator<Buffer> {
  for (let offset = 0; ; ) {
    const chunk = file.read(offset, CHUNK_BYTES);
    if (chunk.length === 0) return;
    offset += chunk.length;
    yield chunk;
  }
}
