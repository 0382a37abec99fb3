import type { ActionDeclarations } from '../../core/action.ts';
import type { ValueMap } from '../../core/value.ts';
import type { Step } from '../compiled.ts';

/** A warning about one key of a step. */
export type Slip = [key: string, message: string, fix: string];

/** What a finder of slips knows of the step's file. */
export interface FileFacts {
  actions: ActionDeclarations;
  /** The defaults under `## Variables`. */
  declared: ValueMap;
  /** Whether anything sets or supplies it. */
  isVariable(name: string): boolean;
}

export type SlipFinder = (step: Step, file: FileFacts) => Iterable<Slip>;

/** `rows` or `row.total`, where `${...}` around it would read a variable. */
export function isBarePath(text: string, file: FileFacts): boolean {
  return !/\s/.test(text) && file.isVariable(text.replace(/[.[].*/s, ''));
}

export function missingBraces(key: string, path: string): Slip {
  return [key, `'${path}' is plain text here, not the variable`, `write \${${path}}`];
}
