import { KinenixError } from './errors.ts';
import type { Parameter } from './parameter.ts';
import { didYouMean } from './suggest.ts';
import { describeValue, isBlank, isEmpty, isMap, toSwitch, toText, type Value } from './value.ts';

const PLAIN_NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)$/;

/**
 * Turns a value into its parameter's type, or throws. Validation calls it on literals and the
 * engine on evaluated values, so both judge alike. Undefined means empty with no default.
 */
export function coerce(name: string, parameter: Parameter, given: Value): Value | undefined {
  if (!comesOutEmpty(parameter, given)) return convert(name, parameter, given);
  if (!parameter.required) return parameter.default;

  switch (parameter.type) {
    case 'text':
    case 'parts':
      return '';
    case 'list':
      return [];
    case 'content':
    case 'any':
      return given;
    default:
      throw new KinenixError('InvalidParameter', `'${name}' is required, but it is empty`, {
        fix: 'Give it a value; if it comes from ${...}, check the step or data that supplies it.',
      });
  }
}

function comesOutEmpty(parameter: Parameter, given: Value): boolean {
  // A tab or a space is real text, as a delimiter or as something to type.
  const keepsSpaces = ['text', 'parts', 'content', 'any'].includes(parameter.type);
  return keepsSpaces ? given === null || given === '' : isBlank(given);
}

function convert(name: string, parameter: Parameter, given: Value): Value {
  const refuse = (expected: string, fix?: string): never => {
    const message = `'${name}' must be ${expected}, not ${describeValue(given)}`;
    throw new KinenixError('InvalidParameter', message, {
      fix: fix ?? `Give '${name}' ${expected}.`,
    });
  };

  switch (parameter.type) {
    case 'text':
    case 'parts':
    case 'deferred':
      return toText(given);
    case 'path':
    case 'variable':
      return typeof given === 'object' ? refuse('text') : String(given);
    case 'choice': {
      const choices = parameter.choices ?? [];
      const typed = toText(given).trim().toLowerCase();
      return (
        choices.find((choice) => choice.toLowerCase() === typed) ??
        refuse(`one of ${choices.join(', ')}`, didYouMean(typed, choices))
      );
    }
    case 'number':
    case 'integer': {
      const number = toNumber(given) ?? refuse('a number');
      if (parameter.type === 'integer' && !Number.isInteger(number)) refuse('a whole number');
      if (number < (parameter.minimum ?? -Infinity)) {
        refuse(`a number of ${parameter.minimum} or more`);
      }
      return number;
    }
    case 'boolean':
      return toSwitch(given) ?? refuse('true or false');
    case 'list':
      if (Array.isArray(given)) return given;
      return isEmpty(given) ? [] : [given];
    case 'object':
      return isMap(given) ? given : refuse('an object such as {"name": "value"}');
    case 'content':
    case 'any':
      return given;
  }
}

function toNumber(given: Value): number | undefined {
  if (typeof given === 'number') return given;
  return typeof given === 'string' && PLAIN_NUMBER.test(given.trim()) ? Number(given) : undefined;
}
