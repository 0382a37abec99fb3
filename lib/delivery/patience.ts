/** Bounds how long delivery may hold up the end of a run. Until `limit` is called, it is endless. */
export class Patience {
  readonly #controller = new AbortController();
  #silence: NodeJS.Timeout | undefined;
  #total: NodeJS.Timeout | undefined;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** From now on, runs out after `silenceMs` with no progress, or `totalMs` in all. */
  limit(silenceMs: number, totalMs: number): void {
    this.#clear();
    this.#silence = setTimeout(() => this.end(), silenceMs);
    this.#total = setTimeout(() => this.end(), totalMs);
  }

  /** Notes progress. */
  renew(): void {
    if (!this.signal.aborted) this.#silence?.refresh();
  }

  end(): void {
    this.#clear();
    this.#controller.abort(new DOMException('no answer in time', 'TimeoutError'));
  }

  #clear(): void {
    clearTimeout(this.#silence);
    clearTimeout(this.#total);
  }
}
