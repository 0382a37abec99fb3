import type { TextPart } from '../core/text-parts.ts';
import { isBlank, isMap, toText, type Value } from '../core/value.ts';
import { evaluateParts } from '../expr/template.ts';
import type { Redactor } from '../records/redaction/redactor.ts';
import { HIDDEN } from '../records/redaction/span.ts';
import type { LoopFacts } from '../records/types.ts';
import type { Site } from './state.ts';

const LABEL_CHARACTERS = 200;
const FIELDS_IN_DEFAULT_LABEL = 3;

/** One pass of a loop. */
export interface Iteration {
  /** From 1. */
  index: number;
  of: number;
  /** With real values; see `loopFacts`. */
  label: TextPart[];
  /** The work item that this pass is, or is a part of. */
  workItem: { failed: boolean } | undefined;
  redacted?: { revision: number; facts: LoopFacts };
}

export function labelOf(item: Value, template: string | undefined, site: Site): TextPart[] {
  try {
    const parts = template === undefined ? [] : evaluateParts(template, site.scope);
    if (parts.some((part) => !isBlank(part.text))) return parts;
  } catch {
    // A label only names the item, so one that cannot be evaluated must not fail it.
  }
  return defaultLabel(item, site.run.redactor);
}

function defaultLabel(item: Value, redactor: Redactor): TextPart[] {
  // Hidden by name, since `true` cannot be hidden by its value.
  const scalars = Object.entries(isMap(item) ? item : {})
    .filter(([, field]) => typeof field !== 'object' && !isBlank(field))
    .map(([name, field]) => (redactor.hidesField(name) ? HIDDEN : field));
  const shown = scalars.length > 0 ? scalars.slice(0, FIELDS_IN_DEFAULT_LABEL) : [item];
  return shown
    .flatMap((field) => [
      { text: ' ', isValue: false },
      { text: toText(field), isValue: true },
    ])
    .slice(1);
}

/** Redacted anew when a secret was learned since, as when a field went into a password box. */
export function loopFacts(iteration: Iteration, redactor: Redactor): LoopFacts {
  if (iteration.redacted?.revision !== redactor.revision) {
    const item = redactor.parts(iteration.label, LABEL_CHARACTERS).trim();
    const facts = { index: iteration.index, of: iteration.of, item };
    iteration.redacted = { revision: redactor.revision, facts };
  }
  return iteration.redacted.facts;
}
