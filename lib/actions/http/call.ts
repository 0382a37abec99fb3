import type { ActionContext } from '../../core/action-context.ts';
import { parseJsonData } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Value, ValueMap } from '../../core/value.ts';
import { readText } from './body.ts';
import { exchange } from './exchange.ts';
import { buildRequest, type RequestArguments } from './request.ts';
import { statusError } from './status-error.ts';

type CallArguments = RequestArguments & { timeout: number; fail_on_error: boolean };

const LIMIT = {
  maxBytes: LIMITS.httpResponseBytes,
  fix: 'Ask for less at a time, or save it with http.download.',
};

export function callUrl(args: CallArguments, context: ActionContext): Promise<ValueMap> {
  const request = buildRequest(args, 'gzip, br', context);
  return exchange(request, args.timeout, context, async (answer) => {
    const { statusCode = 0, headers } = answer.response;
    if (statusCode >= 400 && args.fail_on_error) throw await statusError(answer, request);

    const text = await readText(answer, LIMIT);
    const body = parseBody(text, headers['content-type'] ?? '', request.target);
    // A word in `status` would make `${answer.status} == 200` false without any error.
    return {
      status: statusCode,
      status_code: statusCode,
      headers: { ...headers } as ValueMap,
      body,
    };
  });
}

function parseBody(text: string, type: string, target: string): Value {
  // Many servers label JSON as text, but a plain `007` or `true` should stay as it is.
  if (!/json/i.test(type) && !/^\s*[[{]/.test(text)) return text;
  try {
    return parseJsonData(text, `the answer of ${target}`);
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return text;
    throw thrown;
  }
}
