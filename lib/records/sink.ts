import type { ItemCounts, StepPosition, StepRecord } from './types.ts';

/** Hears of each step of a run, already redacted. A sink never throws. */
export interface StepSink {
  /** Also called again for a step that goes on after its sub-steps, such as a retried call. */
  stepStarted(position: StepPosition, items: ItemCounts | null): void;
  stepEnded(step: StepRecord): void;
}
