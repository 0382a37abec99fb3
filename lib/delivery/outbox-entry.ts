import { renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { homeFolder } from '../core/home.ts';
import { flushToDisk } from '../core/replace-file.ts';
import { LineFile } from '../records/line-file.ts';
import { parseSteps } from '../records/step-lines.ts';
import { givesFailureRow } from '../records/tally.ts';
import type { RunSummary } from '../records/types.ts';
import { type Lock, tryLock } from './lock.ts';
import { MarkerFile } from './marker.ts';
import { ENTRY_FILES, type EntryLabel, entryName, SET_ASIDE } from './outbox.ts';

const FAILURES_KEPT_ON_FULL_DISK = 5;

/** A run in the outbox whose lock this process holds. */
export class OutboxEntry {
  readonly folder: string;
  readonly steps: LineFile;
  readonly marker: MarkerFile;
  /** Whether a power cut could leave it behind. */
  wasFlushed = false;
  readonly #lock: Lock;

  static create(label: EntryLabel): OutboxEntry {
    const folder = homeFolder('outbox', entryName(label.header));
    const entry = OutboxEntry.claim(folder);
    if (!entry) throw new Error(`${folder} is in use`);
    try {
      entry.marker.reserveSpace();
      writeFileSync(join(folder, ENTRY_FILES.label), `${JSON.stringify(label)}\n`);
      return entry;
    } catch (thrown) {
      entry.remove();
      entry.close();
      throw thrown;
    }
  }

  /** Undefined while its run is alive, or another process is working on it. */
  static claim(folder: string): OutboxEntry | undefined {
    const lock = tryLock(join(folder, ENTRY_FILES.lock));
    try {
      return lock && new OutboxEntry(folder, lock);
    } catch (thrown) {
      lock?.release();
      throw thrown;
    }
  }

  private constructor(folder: string, lock: Lock) {
    this.folder = folder;
    this.#lock = lock;
    this.marker = new MarkerFile(folder);
    this.steps = new LineFile(join(folder, ENTRY_FILES.steps));
  }

  /** Notes how the run ended, so that nobody takes it for dead. */
  end(summary: RunSummary): void {
    this.steps.writeHeld();
    const failures = parseSteps(this.steps.heldLines).filter(givesFailureRow);
    this.marker.write({ summary, unwritten: failures.slice(-FAILURES_KEPT_ON_FULL_DISK) });
    // The marker has just given back its reserve, which the logs would otherwise take first.
    this.steps.writeHeld();
  }

  /** Makes what is written so far outlast a power cut, where the disk allows. */
  async flush(): Promise<void> {
    const files = [ENTRY_FILES.steps, ENTRY_FILES.marker].map((file) => join(this.folder, file));
    if (!this.wasFlushed) {
      files.push(join(this.folder, ENTRY_FILES.label), this.folder, dirname(this.folder));
    }
    this.wasFlushed = true;
    await Promise.allSettled(files.map(flushToDisk));
  }

  remove(): void {
    try {
      // The label goes first: from then on nobody takes what is left for a run.
      for (const file of Object.values(ENTRY_FILES)) {
        rmSync(join(this.folder, file), { force: true });
      }
      rmdirSync(this.folder);
    } catch {
      // A later round clears away the rest, or delivers it again to no effect.
    }
  }

  /** Moves it out of the queue, and gives its new folder. */
  setAside(): string {
    const folder = join(homeFolder('outbox', SET_ASIDE), basename(this.folder));
    renameSync(this.folder, folder);
    return folder;
  }

  close(): void {
    this.steps.close();
    this.marker.close();
    this.#lock.release();
  }
}
