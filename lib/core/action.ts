import type { ActionContext } from './action-context.ts';
import type { Arguments, Parameters } from './parameter.ts';
import type { Value } from './value.ts';

/** All that validation, `kinenix actions` and the reference page know of an action. */
export interface ActionDeclaration<P extends Parameters = Parameters> {
  name: string;
  /** One line that says what it does. */
  summary: string;
  parameters: P;
  /** Parameters of which a step must give at least one, such as `selector` or `label`. */
  needsOneOf?: readonly (readonly string[])[];
  /** One line on what `output_var` receives; left out when it returns nothing. */
  result?: string;
}

// biome-ignore lint/suspicious/noConfusingVoidType: an action without a result just ends
type Result = Value | undefined | void;

export interface Action<P extends Parameters = Parameters> extends ActionDeclaration<P> {
  /** Throws a KinenixError to fail the step. Must not change the values that it is given. */
  run(args: Arguments<P>, context: ActionContext): Result | Promise<Result>;
}

export type ActionDeclarations = ReadonlyMap<string, ActionDeclaration>;

export function defineAction<const P extends Parameters>(action: Action<P>): Action {
  return action as unknown as Action;
}
