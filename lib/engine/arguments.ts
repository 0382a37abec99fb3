import { resolve } from 'node:path';
import { coerce } from '../core/coerce.ts';
import type { Arguments, Parameter, Parameters } from '../core/parameter.ts';
import { joinParts, type TextPart } from '../core/text-parts.ts';
import { isMap, ownValue, toText, type Value, type ValueMap } from '../core/value.ts';
import { evaluateParts, evaluateTemplate } from '../expr/template.ts';
import type { Site } from './state.ts';

/** Evaluates each `${...}` in a value as written. Lists and objects come out as fresh ones. */
export function evaluateValue(written: Value, site: Site): Value {
  if (Array.isArray(written)) return written.map((item) => evaluateValue(item, site));
  if (isMap(written)) {
    return Object.fromEntries(
      Object.entries(written).map(([key, inner]) => [
        toText(evaluateTemplate(key, site.scope)),
        evaluateValue(inner, site),
      ]),
    );
  }
  if (typeof written !== 'string') return written;

  const value = evaluateTemplate(written, site.scope);
  // Whoever receives this list may keep it, so the next append must work on a copy.
  if (Array.isArray(value)) site.run.unsharedLists.delete(value);
  return value;
}

/** What an action's function receives: each declared parameter, evaluated and of its type. */
export function evaluateArguments<P extends Parameters>(
  declared: P,
  written: ValueMap,
  site: Site,
): Arguments<P> {
  const args: Record<string, unknown> = {};
  for (const [name, parameter] of Object.entries(declared)) {
    const given = ownValue(written, name) ?? null;
    const judged: Parameter =
      parameter.keepsEmpty && given ? { ...parameter, required: true } : parameter;
    args[name] = evaluateArgument(name, judged, given, site);
  }
  return args as Arguments<P>;
}

function evaluateArgument(name: string, parameter: Parameter, written: Value, site: Site): unknown {
  if (parameter.type === 'deferred') return coerce(name, parameter, written);
  if (parameter.type === 'parts') return evaluateAsParts(name, parameter, written, site);
  if (parameter.inParts && isMap(written)) {
    return Object.fromEntries(
      Object.entries(written).map(([key, inner]) => [
        toText(evaluateTemplate(key, site.scope)),
        evaluateParts(toText(inner), site.scope),
      ]),
    );
  }

  const given = evaluateValue(written, site);
  // `secret: 1` is a switch, and must not hide every 1.
  if (parameter.type !== 'boolean') site.run.redactor.learnField(name, given);
  site.run.redactor.learnInside(given);
  const value = coerce(name, parameter, given);
  const isPath = parameter.type === 'path' && typeof value === 'string';
  return isPath ? resolve(site.frame.file.directory, value) : value;
}

function evaluateAsParts(
  name: string,
  parameter: Parameter,
  written: Value,
  site: Site,
): TextPart[] | undefined {
  const parts = evaluateParts(toText(written), site.scope);
  if (parameter.required || joinParts(parts) !== '') return parts;
  const fallback = coerce(name, parameter, null);
  return fallback === undefined ? undefined : [{ text: toText(fallback), isValue: false }];
}
