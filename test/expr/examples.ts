import { inspect, isDeepStrictEqual } from 'node:util';
import * as assert from 'uvu/assert';
import { KinenixError } from '../../lib/core/errors.ts';
import { ownValue } from '../../lib/core/value.ts';

/** A scope over plain data, which keeps the keys that were read in `reads`. */
export function scopeOf(variables, { lenient = false } = {}) {
  const reads = [];
  return {
    lookup: (name) => ownValue(variables, name),
    names: () => Object.keys(variables),
    lenient,
    noteRead: (_owner, key, value) => reads.push([key, value]),
    reads,
  };
}

/** Makes any change to the data throw. */
export function frozen(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).map(frozen);
  return value;
}

function outcomeOf(run, text) {
  try {
    return run(text);
  } catch (error) {
    if (!(error instanceof KinenixError) || !error.fix) throw error;
    return new Error(`${error.name}: ${error.message} | ${error.rootCause} | ${error.fix}`);
  }
}

/**
 * Checks rows of `[text, expected]`, and reports every wrong one. A pattern stands for an error,
 * and is matched against `name: message | root cause | fix`.
 */
export function checkExamples(run, rows) {
  const wrong = rows.flatMap(([text, expected]) => {
    const outcome = outcomeOf(run, text);
    const failed = outcome instanceof Error;
    const right =
      expected instanceof RegExp
        ? failed && expected.test(outcome.message)
        : !failed && isDeepStrictEqual(outcome, expected);
    return right ? [] : [`${text} gave ${failed ? outcome.message : inspect(outcome)}`];
  });
  assert.ok(wrong.length === 0, wrong.join('\n'));
}
