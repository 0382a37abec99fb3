import { hasPlaceholder } from '../expr/template.ts';
import { walkSteps } from '../flow/compiled.ts';
import type { Program } from '../flow/program.ts';
import type { ItemCounts } from '../records/types.ts';
import type { Site } from './state.ts';

/**
 * Counts a run's work items: the iterations of its outermost labelled loops or, in a flow that
 * labels none, of its outermost loops. A loop in On Error or Finally is no work.
 */
export class WorkItems {
  /** Replaced on every change, so that a sink may keep what it was given. */
  counts: ItemCounts | null = null;
  readonly #byLabel: boolean;

  constructor(byLabel: boolean) {
    this.#byLabel = byLabel;
  }

  countsLoop(site: Site, isLabelled: boolean): boolean {
    if (site.recordedSection !== 'steps' || site.iteration?.workItem) return false;
    return isLabelled || !this.#byLabel;
  }

  add(kind: keyof ItemCounts, amount: number): void {
    const counts = this.counts ?? { total: 0, done: 0, failed: 0 };
    this.counts = { ...counts, [kind]: counts[kind] + amount };
  }
}

/** Whether a loop in the Steps, or in a subflow that they name, has an `item_label`. */
export async function labelsItsWork(program: Program): Promise<boolean> {
  const reached = new Set([program.main]);
  for (const file of reached) {
    for (const { action, parameters } of walkSteps(file.flow.steps)) {
      if (parameters.item_label !== undefined) return true;
      const target = action === 'flow.call' ? parameters.flow : undefined;
      if (typeof target !== 'string' || hasPlaceholder(target)) continue;
      reached.add(await program.subflow(target, file, []));
    }
  }
  return false;
}
