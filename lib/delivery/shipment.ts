import { setImmediate as nextTurn } from 'node:timers/promises';
import { KinenixError } from '../core/errors.ts';
import { localTimestamp } from '../core/time.ts';
import { wholeLog, withMissingSteps } from '../records/final-log.ts';
import type { LineFile } from '../records/line-file.ts';
import { parseSteps } from '../records/step-lines.ts';
import type { RunBatch, RunSummary, StepRecord } from '../records/types.ts';
import type { Destination } from './destination.ts';
import type { Heartbeat } from './heartbeat.ts';
import type { Progress } from './marker.ts';
import type { EntryLabel } from './outbox.ts';
import type { Patience } from './patience.ts';

/** What there is to say of a run besides its steps. With a `summary`, it has ended. */
export interface RunNews {
  progress?: Progress;
  summary?: RunSummary;
  heartbeat?: Heartbeat;
  /** How much of the steps' file to send; all of it unless given. */
  upToBytes?: number;
}

// Well under the 1 MB that reverse proxies allow by default.
const BATCH_BYTES = 256 * 1024;

/** One run's way to its Hub. It reads the steps from their file, so none wait in memory. */
export class Shipment {
  readonly #label: EntryLabel;
  readonly #steps: LineFile;
  readonly #destination: Destination;
  #passed = { bytes: 0, steps: 0, contiguousSeq: 0 };
  #acknowledgedSeq = 0;

  constructor(label: EntryLabel, steps: LineFile, destination: Destination) {
    this.#label = label;
    this.#steps = steps;
    this.#destination = destination;
  }

  /** Returns once the Hub has the steps so far, and the news. After a throw, it can go on. */
  async send(news: RunNews, patience: Patience): Promise<void> {
    const sendWholeLog = await this.#destination.wholeLogsOnly?.(patience.signal);
    if (!sendWholeLog) return this.#sendBatches(news, patience);

    const { summary, heartbeat } = news;
    if (heartbeat) await this.#destination.sendHeartbeat(heartbeat, patience.signal);
    if (!summary) return;
    await sendWholeLog(this.#label.worker_id, () => wholeLog(summary, this.#steps));
    patience.renew();
  }

  async #sendBatches(news: RunNews, patience: Patience): Promise<void> {
    const endBytes = news.upToBytes ?? this.#steps.bytes;
    let startedOver = false;
    for (;;) {
      const reachedEnd = await this.#sendNextBatch(news, endBytes, patience);
      if (this.#acknowledgedSeq < this.#passed.contiguousSeq) {
        // The Hub no longer has what it once acknowledged: its database was replaced or restored.
        if (startedOver) throw this.#stepsNotKept();
        startedOver = true;
        this.#passed = { bytes: 0, steps: 0, contiguousSeq: 0 };
      } else if (reachedEnd) {
        return;
      }
      await nextTurn();
      if (patience.signal.aborted) throw this.#tooSlow();
    }
  }

  async #sendNextBatch(news: RunNews, endBytes: number, patience: Patience): Promise<boolean> {
    const wantedBytes = Math.min(BATCH_BYTES, endBytes - this.#passed.bytes);
    const lines = this.#steps.read(this.#passed.bytes, wantedBytes);
    const steps = parseSteps(lines);
    const passed = {
      bytes: this.#passed.bytes + lines.length,
      steps: this.#passed.steps + steps.length,
      contiguousSeq: steps.reduce(extendRun, this.#passed.contiguousSeq),
    };
    const isLast = lines.length === 0 || passed.bytes >= endBytes;
    const unsent = steps.filter((step) => step.seq > this.#acknowledgedSeq);

    if (unsent.length > 0 || isLast) {
      const summary = isLast ? news.summary : undefined;
      const keptSteps = Math.max(passed.steps, this.#acknowledgedSeq);
      const payload = this.#batch(unsent, news, summary && withMissingSteps(summary, keptSteps));
      const heartbeat = isLast ? news.heartbeat : undefined;
      const envelope = { worker_id: this.#label.worker_id, payload, heartbeat };
      this.#acknowledgedSeq = await this.#destination.sendBatch(envelope, patience.signal);
    }
    patience.renew();
    this.#passed = passed;
    return isLast;
  }

  #batch(steps: StepRecord[], news: RunNews, summary: RunSummary | undefined): RunBatch {
    const shared = { sent_at: localTimestamp(), step_results: steps };
    if (summary) return { ...summary, final: true, ...shared };
    return {
      ...this.#label.header,
      final: false,
      current_step: news.progress?.step ?? null,
      items: (news.summary ?? news.progress)?.items ?? null,
      ...shared,
    };
  }

  #tooSlow(): KinenixError {
    return new KinenixError('HubTooSlow', `${this.#destination.name} took too long to store it`);
  }

  #stepsNotKept(): KinenixError {
    const message = `${this.#destination.name} does not keep the steps after number ${this.#acknowledgedSeq}`;
    return new KinenixError('HubFailed', message, { fix: "Look in the Hub's log." });
  }
}

function extendRun(contiguousSeq: number, step: StepRecord): number {
  return step.seq === contiguousSeq + 1 ? step.seq : contiguousSeq;
}
