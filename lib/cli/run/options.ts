import { wrongUse } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { parseDurationMs } from '../../core/time.ts';
import { isMap, type Value, type ValueMap } from '../../core/value.ts';

export interface RunOptions {
  variables: ValueMap;
  configFile: string | undefined;
  timeoutMs: number | undefined;
  logDirectory: string | undefined;
  hubUrl: string | undefined;
  quiet: boolean;
  json: boolean;
  strict: boolean;
  allowOverlap: boolean;
}

export function readVariables(json = '{}'): ValueMap {
  let variables: Value = null;
  try {
    variables = parseJson(json);
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
  }
  if (isMap(variables)) return variables;
  throw wrongUse('--vars is not a JSON object', `write it like --vars '{"day": "2027-01-04"}'`);
}

export function readTimeout(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const timeoutMs = parseDurationMs(text);
  if (timeoutMs) return timeoutMs;
  throw wrongUse(`--timeout '${text}' is not a length of time`, 'give a unit: 90s, 30m or 2h');
}
