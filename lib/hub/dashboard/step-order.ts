import type { Section } from '../../records/types.ts';

const SECTIONS: Section[] = ['steps', 'on_error', 'finally'];

/** A step of a flow, as far as its records tell its place. */
export interface PlacedStep {
  path: string | null;
  section: Section | null;
  action: string | null;
  first_seq: number;
}

/** Rebuilds the outline of a flow from the order in which its steps first ended. */
export function inFlowOrder<Step extends PlacedStep>(steps: Step[]): Step[] {
  const ordered: Step[] = [];
  for (const step of steps.toSorted((a, b) => a.first_seq - b.first_seq)) {
    ordered.splice(placeAmong(ordered, step), 0, step);
  }
  return ordered;
}

function placeAmong(earlier: PlacedStep[], step: PlacedStep): number {
  const depth = depthOf(step);
  // A loop or call ends after the steps inside it, but stands above them.
  if (holdsSteps(step)) return earlier.findLastIndex((other) => depthOf(other) <= depth) + 1;

  // A step that only a later item reached still belongs beside its neighbours.
  const isSibling = (other: PlacedStep): boolean => parentOf(other) === parentOf(step);
  const laterSection = earlier.findIndex(
    (other) => isSibling(other) && rankOf(other) > rankOf(step),
  );
  if (laterSection >= 0) return laterSection;
  const neighbour = earlier.findLastIndex(isSibling);
  const next = earlier.findIndex((other, at) => at > neighbour && depthOf(other) < depth);
  return neighbour < 0 || next < 0 ? earlier.length : next;
}

function rankOf({ section }: PlacedStep): number {
  return SECTIONS.indexOf(section ?? 'steps');
}

function parentOf({ path }: PlacedStep): string {
  return (path ?? '').split(' > ').slice(0, -1).join(' > ');
}

export function holdsSteps({ action }: PlacedStep): boolean {
  return action === 'logic.loop' || action === 'logic.if' || action === 'flow.call';
}

export function depthOf({ path }: PlacedStep): number {
  return Math.max(0, (path ?? '').split(' > ').length - 2);
}
