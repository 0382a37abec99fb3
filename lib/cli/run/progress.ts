import { formatDuration } from '../../core/time.ts';
import type { ItemCounts, StepPosition } from '../../records/types.ts';

/** Follows a run, and says in one line how far it is. */
export class Progress {
  #position: StepPosition | undefined;
  #items: ItemCounts | null = null;
  #itemsBeganMs = 0;

  update(position: StepPosition, items: ItemCounts | null): void {
    if (!this.#items) this.#itemsBeganMs = performance.now();
    this.#position = position;
    this.#items = items;
  }

  /** Such as `6 of 12 items, 1 failed, 40 s left: Choose Brand (R007 HONDA)`. */
  describe(): string {
    if (!this.#position) return '';
    const { step_name, loop } = this.#position;
    const step = loop ? `${step_name} (${loop.item})` : step_name;
    return this.#items && loop ? `${this.#describeItems(this.#items)}: ${step}` : step;
  }

  #describeItems({ total, done, failed }: ItemCounts): string {
    const ended = done + failed;
    const parts = [`${ended} of ${total} items`];
    if (failed > 0) parts.push(`${failed} failed`);
    if (ended > 0) {
      const secondsEach = (performance.now() - this.#itemsBeganMs) / 1000 / ended;
      parts.push(`${formatDuration(secondsEach * (total - ended))} left`);
    }
    return parts.join(', ');
  }
}
