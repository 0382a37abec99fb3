import { wrongUse } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import { isMap, type ValueMap } from '../core/value.ts';

/** What `run` takes beside a bundle, and what a check of that run must therefore know. */
export const INPUT_OPTIONS = {
  vars: { help: 'Variables to start with, as one JSON object', value: 'JSON' },
  config: { help: "A YAML or JSON file to merge over the bundle's config", value: 'FILE' },
} as const;

export function readVars(json: string = '{}'): ValueMap {
  try {
    const vars = parseJson(json);
    if (isMap(vars)) return vars;
  } catch {
    // The parser's message would quote the text, which may hold a secret.
  }
  throw wrongUse('--vars must be one JSON object', `write it as --vars '{"name": "value"}'`);
}
