import type { TextPart } from './text-parts.ts';
import type { Value, ValueMap } from './value.ts';

/** What an action receives for each type of parameter. */
interface ParameterTypes {
  /** As typed: `1.50` and `true` stay text. */
  text: string;
  /** Text, resolved against the flow's folder. */
  path: string;
  /** Text with its values told apart, for selectors, HTML and URLs. */
  parts: TextPart[];
  /** The name of a variable that the action sets. */
  variable: string;
  /** Text that the engine evaluates later, once for each item. */
  deferred: string;
  /** One of `choices`, typed in any case. */
  choice: string;
  number: number;
  integer: number;
  boolean: boolean;
  /** A lone value counts as a list of one. */
  list: Value[];
  object: ValueMap;
  /** Text as typed, or JSON, also in a block: a quote in a `${...}` cannot break out of that. */
  content: Value;
  any: Value;
}

export type ParameterType = keyof ParameterTypes;

export interface Parameter {
  type: ParameterType;
  /** One line, for `kinenix actions` and the reference page. */
  help: string;
  /** It must be given, and may come out empty only as `text`, `parts`, `list`, `content` or `any`. */
  required?: true;
  /** It may be left out, but a `${...}` that comes out empty is judged as if it were required. */
  keepsEmpty?: true;
  /** For an `object` written out in the flow: each of its values comes as `parts`. */
  inParts?: true;
  /** Also taken when the value comes out empty. */
  default?: string | number | boolean;
  choices?: readonly string[];
  /** The least that a number may be. */
  minimum?: number;
}

export type Parameters = Record<string, Parameter>;

type ValueOf<P extends Parameter> = P extends { choices: readonly (infer Choice)[] }
  ? Choice
  : ParameterTypes[P['type']];

/** What an action's function receives, inferred from its declaration. */
export type Arguments<P extends Parameters> = {
  [Name in keyof P]: P[Name] extends { required: true } | { default: unknown }
    ? ValueOf<P[Name]>
    : ValueOf<P[Name]> | undefined;
};

const TEXT_TYPES: readonly ParameterType[] = ['text', 'path', 'parts', 'variable', 'deferred'];

export function takesText(parameter: Parameter): boolean {
  return TEXT_TYPES.includes(parameter.type);
}
