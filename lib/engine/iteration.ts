import type { TextPart } from '../core/text-parts.ts';
import { isBlank, isMap, toText, type Value } from '../core/value.ts';
import type { Scope } from '../expr/scope.ts';
import { evaluateParts } from '../expr/template.ts';
import type { Redactor } from '../records/redaction/redactor.ts';
import type { LoopFacts } from '../records/types.ts';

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

export function labelOf(item: Value, template: string | undefined, scope: Scope): TextPart[] {
  try {
    const parts = template === undefined ? [] : evaluateParts(template, scope);
    if (parts.some((part) => !isBlank(part.text))) return parts;
  } catch {
    // A label only names the item, so one that cannot be evaluated must not fail it.
  }
  return defaultLabel(item);
}

function defaultLabel(item: Value): TextPart[] {
  const fields = isMap(item) ? Object.values(item) : [];
  const scalars = fields.filter((field) => typeof field !== 'object' && !isBlank(field));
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
