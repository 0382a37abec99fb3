import { setTimeout as sleep } from 'node:timers/promises';

export type Verdict = 'right' | 'wrong' | 'untried';

const FREE_GUESSES = 3;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 1500;
/** Longer than a pause, and short enough that a worker hears the answer before it stops waiting. */
const LONGEST_WAIT_MS = 2000;
const FORGET_AFTER_MS = 60_000;
const REMEMBERED_GUESSES = 32;

/**
 * Pauses after a wrong guess, and compares nothing meanwhile. So guesses are tried no faster for
 * being sent together, and a right one is answered no sooner than a wrong one would have been.
 */
export class Turnstile {
  /** Newest last. A worker that keeps sending an old key is not guessing, and pauses nobody. */
  #wrongGuesses: string[] = [];
  #lastWrongMs = 0;
  /** All wait for the one promise, and so go on in the order that they came. */
  #pause: { over: Promise<void>; endMs: number } | undefined;

  /** Takes digests: how long it takes to compare those says nothing of the credential. */
  async judge(guess: string, expected: string): Promise<Verdict> {
    const deadlineMs = performance.now() + LONGEST_WAIT_MS;
    while (!this.#wrongGuesses.includes(guess)) {
      if (this.#pause && this.#pause.endMs > deadlineMs) return 'untried';
      if (this.#pause) await this.#pause.over;
      else if (guess === expected) return 'right';
      else this.#noteWrong(guess);
    }
    return 'wrong';
  }

  #noteWrong(guess: string): void {
    const nowMs = performance.now();
    const earlier = nowMs - this.#lastWrongMs > FORGET_AFTER_MS ? [] : this.#wrongGuesses;
    this.#wrongGuesses = [...earlier, guess].slice(-REMEMBERED_GUESSES);
    this.#lastWrongMs = nowMs;
    const excess = earlier.length - FREE_GUESSES;
    if (excess < 0) return;

    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** excess, LONGEST_PAUSE_MS);
    const over = sleep(pauseMs).then(() => {
      this.#pause = undefined;
    });
    this.#pause = { over, endMs: nowMs + pauseMs };
  }
}
