import {
  closeSync,
  constants,
  ftruncateSync,
  openSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import type { ItemCounts, RunSummary, StepPosition, StepRecord } from '../records/types.ts';
import { ENTRY_FILES } from './outbox.ts';

/** Where a run has got to. */
export interface Progress {
  step: StepPosition | null;
  items: ItemCounts | null;
  /** The last step that had ended when `step` started. */
  after_seq: number;
  /** The last sign of life, by the wall clock and by the monotonic one. */
  alive_at_ms: number;
  elapsed_ms: number;
  /** What `elapsed_ms` was when `step` started. */
  step_began_ms: number;
}

/** How a run ended. */
export interface Ending {
  summary: RunSummary;
  /** The last failures among the steps that a full disk refused. */
  unwritten: StepRecord[];
}

export type Marker = (Progress & { summary?: undefined }) | Ending;

const RESERVED_BYTES = 64 * 1024;

/**
 * One line that is rewritten in place; whatever follows it is left over from longer ones. Its space
 * is taken at the start, so a run can still say how it ended after the disk has filled up.
 */
export class MarkerFile {
  readonly #fd: number;

  constructor(entryFolder: string) {
    this.#fd = openSync(
      join(entryFolder, ENTRY_FILES.marker),
      constants.O_RDWR | constants.O_CREAT,
    );
  }

  reserveSpace(): void {
    writeFileSync(this.#fd, Buffer.alloc(RESERVED_BYTES, '\n'));
  }

  write(marker: Marker): void {
    try {
      const written = writeSync(this.#fd, `${JSON.stringify(marker)}\n`, 0);
      if (marker.summary) ftruncateSync(this.#fd, written);
    } catch {
      // Only a failing disk gets here, and writing the steps reports that.
    }
  }

  close(): void {
    closeSync(this.#fd);
  }
}

/** Undefined when none was written, or a power cut has spoilt it. */
export function readMarker(entryFolder: string): Marker | undefined {
  try {
    const text = readFileSync(join(entryFolder, ENTRY_FILES.marker), 'utf8');
    return JSON.parse(text.slice(0, text.indexOf('\n')));
  } catch {
    return undefined;
  }
}
