import { setTimeout as sleep } from 'node:timers/promises';
import type { KinenixError } from '../core/errors.ts';
import { explainError } from '../core/explain-error.ts';
import type { LineFile } from '../records/line-file.ts';
import type { RunSummary } from '../records/types.ts';
import { type BacklogOutcome, workBacklog } from './backlog.ts';
import type { Destinations } from './destinations.ts';
import { heartbeat } from './heartbeat.ts';
import type { EntryLabel } from './outbox.ts';
import { Patience } from './patience.ts';
import { type RunNews, Shipment } from './shipment.ts';

/** A run that has ended waits this long for a Hub that says nothing. */
const SILENCE_MS = 2500;
/** While the Hub does answer, it waits this long for its own steps, and then for older runs. */
const OWN_RUN_MS = 30_000;
const BACKLOG_MS = 3000;
/** How long older runs go first, before this one goes alongside. */
const BACKLOG_HEAD_START_MS = 1000;
const RETRY_AFTER_MS = 3000;
const BACKLOG_RETRY_AFTER_MS = 60_000;

export interface CourierJob {
  label: EntryLabel;
  steps: LineFile;
  ownFolder: string | undefined;
  destinations: Destinations;
}

/** Takes a live run, and whatever waits in the outbox, to the Hub while the run goes on. */
export class Courier {
  readonly #job: CourierJob;
  readonly #shipment: Shipment;
  readonly #patience = new Patience();
  #backlog: Promise<BacklogOutcome>;
  /** What must be over before the next request for this run. */
  #turn: Promise<unknown>;
  /** Only the newest matters: it covers the steps of all before it. */
  #unsent: RunNews | undefined;
  #retryTimer: NodeJS.Timeout | undefined;
  /** When the backlog is next worth another round, once the Hub has answered. */
  #backlogDueMs = 0;
  #runEnded = false;

  constructor(job: CourierJob) {
    this.#job = job;
    this.#shipment = new Shipment(job.label, job.steps, job.destinations[0]);
    this.#backlog = workBacklog(job.destinations, this.#patience, job.ownFolder);
    this.#turn = Promise.race([this.#backlog, sleep(BACKLOG_HEAD_START_MS, null, { ref: false })]);
  }

  /** Sends this in the background, when its turn comes, and again until it has arrived. */
  offer(news: RunNews): void {
    const isQueued = this.#unsent !== undefined;
    this.#unsent = news;
    if (!isQueued) this.#queueUnsent();
  }

  /** Sends the rest of the run, and gives what kept it from the Hub, if anything did. */
  async finishRun(summary: RunSummary): Promise<KinenixError | undefined> {
    this.#runEnded = true;
    this.#patience.limit(SILENCE_MS, OWN_RUN_MS);
    await this.#turn;
    clearTimeout(this.#retryTimer);
    return this.#send({ summary, heartbeat: heartbeat(null) });
  }

  /** Gives older runs a little longer. What is left of them waits for the next run. */
  async finishBacklog(hubAnswers: boolean): Promise<BacklogOutcome> {
    if (hubAnswers) this.#patience.limit(SILENCE_MS, BACKLOG_MS);
    if (hubAnswers) this.#resumeBacklog();
    const outcome = await this.#backlog;
    const ranOutOfTime = this.#patience.signal.aborted;
    this.#patience.end();
    return ranOutOfTime ? { ...outcome, error: undefined } : outcome;
  }

  #queueUnsent(): void {
    this.#turn = this.#turn.then(async () => {
      const news = this.#unsent;
      if (this.#runEnded) return;
      const error = await this.#send({
        ...news,
        heartbeat: heartbeat(this.#job.label.header.flow_name),
      });
      if (error) this.#backlogDueMs = 0;
      else if (performance.now() >= this.#backlogDueMs) this.#resumeBacklog();

      if (error) this.#retryTimer = setTimeout(() => this.#queueUnsent(), RETRY_AFTER_MS).unref();
      else if (this.#unsent === news) this.#unsent = undefined;
      else this.#queueUnsent();
    });
  }

  async #send(news: RunNews): Promise<KinenixError | undefined> {
    try {
      await this.#shipment.send(news, this.#patience);
      return undefined;
    } catch (thrown) {
      return explainError(thrown);
    }
  }

  /** Another round, if the last one stopped at an error. */
  #resumeBacklog(): void {
    this.#backlogDueMs = performance.now() + BACKLOG_RETRY_AFTER_MS;
    this.#backlog = this.#backlog.then(async (before) => {
      if (!before.error) return before;
      const outcome = await workBacklog(
        this.#job.destinations,
        this.#patience,
        this.#job.ownFolder,
      );
      return { ...outcome, setAside: [...before.setAside, ...outcome.setAside] };
    });
  }
}
