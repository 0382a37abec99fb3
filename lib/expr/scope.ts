import type { Value, ValueMap } from '../core/value.ts';

/** What an expression can see. */
export interface Scope {
  /** A variable, or `config`, `env`, `error`, `run`, `__flow_dir__`; undefined when unset. */
  lookup(name: string): Value | undefined;
  /** For suggestions. */
  names(): string[];
  /** True in On Error and Finally, where whatever is missing is simply empty. */
  readonly lenient: boolean;
  /** Told of every key that is read, in paths and list functions alike, so secrets get known. */
  noteRead(owner: ValueMap, key: string, value: Value): void;
}
