import type { KinenixError, Problem } from '../core/errors.ts';
import type { LineFile } from '../records/line-file.ts';
import type { ItemCounts, RunHeader, RunSummary, StepPosition } from '../records/types.ts';
import { Courier } from './courier.ts';
import { BAD_PAYLOAD } from './destination.ts';
import type { Destinations } from './destinations.ts';
import type { Progress } from './marker.ts';
import { newLabel } from './outbox.ts';
import { OutboxEntry } from './outbox-entry.ts';
import { withSpareRoom } from './spare-room.ts';
import { setAsideWarning, warning } from './warnings.ts';

/** A run that is over by then reaches the Hub in one piece, with one commit. */
const FIRST_REPORT_MS = 100;
const REPORT_EVERY_MS = 1000;
/** During one long step. The Hub takes a run for lost after 90 s. */
const KEEP_ALIVE_MS = 10_000;

/** Keeps the outbox and the Hub abreast of the run in this process. */
export class LiveRun {
  /** The outbox's copy of the steps; the log itself when the outbox cannot be written. */
  readonly steps: LineFile;
  readonly #entry: OutboxEntry | undefined;
  readonly #courier: Courier;
  readonly #startedAtMs = performance.now();
  #progress: Progress = {
    step: null,
    items: null,
    after_seq: 0,
    alive_at_ms: Date.now(),
    elapsed_ms: 0,
    step_began_ms: 0,
  };
  #lastSeq = 0;
  #changed = true;
  #reportedAtMs = 0;
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(header: RunHeader, log: LineFile, destinations: Destinations) {
    const label = newLabel(header, destinations[0].url, log.path);
    // With no entry the run can still be delivered, so that matters only if delivery fails too.
    this.#entry = withSpareRoom(() => OutboxEntry.create(label));
    this.steps = this.#entry?.steps ?? log;
    this.#courier = new Courier({
      label,
      steps: this.steps,
      ownFolder: this.#entry?.folder,
      destinations,
    });
    this.#reportIn(FIRST_REPORT_MS);
  }

  stepStarted(step: StepPosition, items: ItemCounts | null): void {
    const elapsedMs = this.#elapsedMs();
    this.#mark({
      step,
      items,
      after_seq: this.#lastSeq,
      alive_at_ms: Date.now(),
      elapsed_ms: elapsedMs,
      step_began_ms: elapsedMs,
    });
    this.#changed = true;
  }

  stepEnded(seq: number): void {
    this.#lastSeq = seq;
    this.#changed = true;
  }

  /** From here on, a kill no longer makes it a dead run. */
  end(summary: RunSummary): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#entry?.end(summary);
  }

  /** Delivers the rest and lets go of the outbox. Gives the one warning, if there is cause. */
  async deliver(summary: RunSummary): Promise<Problem | undefined> {
    // Otherwise a power cut could bring back an older marker, and the run would seem to have died.
    if (this.#entry?.wasFlushed) await this.#entry.flush();
    const error = await this.#courier.finishRun(summary);
    if (!error) this.#entry?.remove();
    const problem =
      error &&
      (await this.#keepForLater(error).catch(() => warning('the run is not delivered', error)));
    this.#entry?.close();

    const backlog = await this.#courier.finishBacklog(!error);
    if (problem) return problem;
    if (backlog.setAside[0]) return setAsideWarning(backlog.setAside[0]);
    return backlog.error && warning('earlier runs still wait in the outbox', backlog.error);
  }

  async #keepForLater(error: KinenixError): Promise<Problem> {
    if (!this.#entry) {
      const consequence = 'the run is neither delivered nor in the outbox, which cannot be written';
      return warning(consequence, error);
    }
    await this.#entry.flush();
    if (error.name === BAD_PAYLOAD) {
      return setAsideWarning({ folder: this.#entry.setAside(), reason: error.message });
    }
    return warning("the run waits in the outbox for the next run or 'kinenix sync'", error);
  }

  #mark(progress: Progress): void {
    this.#progress = progress;
    this.#entry?.marker.write(progress);
  }

  #elapsedMs(): number {
    return Math.round(performance.now() - this.#startedAtMs);
  }

  #reportIn(delayMs: number): void {
    this.#timer = setTimeout(async () => {
      const isOverdue = performance.now() - this.#reportedAtMs >= KEEP_ALIVE_MS;
      if (this.#changed || isOverdue) await this.#report();
      if (!this.#ended) this.#reportIn(REPORT_EVERY_MS);
    }, delayMs).unref();
  }

  async #report(): Promise<void> {
    this.#changed = false;
    this.#reportedAtMs = performance.now();
    this.#mark({ ...this.#progress, alive_at_ms: Date.now(), elapsed_ms: this.#elapsedMs() });
    const [progress, upToBytes] = [this.#progress, this.steps.bytes];
    // The Hub gets only what is on the disk. Were it ahead after a power cut, the step that closes
    // the dead run would get a number that is taken, and be dropped as a repeat.
    await this.#entry?.flush();
    if (!this.#ended) this.#courier.offer({ progress, upToBytes });
  }
}
