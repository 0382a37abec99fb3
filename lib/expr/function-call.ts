import { KinenixError } from '../core/errors.ts';
import { describeValue, type Value } from '../core/value.ts';
import type { Node } from './node.ts';
import type { Scope } from './scope.ts';

/** What a function may know of its call, beside the values. */
export interface FunctionCall {
  name: string;
  operands: Node[];
  scope: Scope;
  /** True under `default()` and `is empty`, and in On Error and Finally. */
  optional: boolean;
}

export interface BuiltIn {
  /** As the manual shows them: `name?` may be left out, and `...` allows any number more. */
  parameters: string[];
  /** It must not change the values. `default` and `ifelse` have none: the evaluator runs them. */
  apply?: (values: Value[], call: FunctionCall) => Value;
}

export function wrongArgument(
  call: FunctionCall,
  expected: string,
  given: Value,
  fix = `Give ${call.name}() ${expected}.`,
): KinenixError {
  const message = `${call.name}() needs ${expected}, not ${describeValue(given)}`;
  return new KinenixError('InvalidArgument', message, {
    rootCause: 'An argument came out as a kind of value that the function cannot work on.',
    fix,
  });
}

export function wholeNumber(value: Value, parameter: string, call: FunctionCall): number {
  const number = typeof value === 'string' && /^-?\d+$/.test(value.trim()) ? Number(value) : value;
  if (typeof number === 'number' && Number.isSafeInteger(number)) return number;
  throw wrongArgument(call, `a whole number as '${parameter}'`, value);
}
