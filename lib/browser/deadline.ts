import { LONGEST_TIMER_MS } from '../core/sleep.ts';

export const TIME_UP = Symbol('time up');

/** How long a step may wait, and the signal that ends its waits sooner. */
export class Deadline {
  readonly timeoutMs: number;
  readonly #signal: AbortSignal | undefined;
  readonly #endsAt: number;

  constructor(timeoutMs: number, signal?: AbortSignal) {
    this.timeoutMs = timeoutMs;
    this.#signal = signal;
    this.#endsAt = performance.now() + timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.#endsAt - performance.now());
  }

  /** A new one that starts now. */
  renewed(timeoutMs: number = this.timeoutMs): Deadline {
    return new Deadline(timeoutMs, this.#signal);
  }

  /** The promise's result, or TIME_UP. It gets at least `leastMs`, however little time is left. */
  async race<Result>(work: Promise<Result>, leastMs = 0): Promise<Result | typeof TIME_UP> {
    const { promise, resolve, reject } = Promise.withResolvers<Result | typeof TIME_UP>();
    const waitMs = Math.min(LONGEST_TIMER_MS, Math.max(leastMs, this.remainingMs));
    const timer = setTimeout(resolve, waitMs, TIME_UP);
    const abort = (): void => reject(this.#signal?.reason);
    this.#signal?.addEventListener('abort', abort);
    if (this.#signal?.aborted) abort();
    work.then(resolve, reject);
    try {
      return await promise;
    } finally {
      clearTimeout(timer);
      this.#signal?.removeEventListener('abort', abort);
    }
  }
}
