import { STATUS_CODES } from 'node:http';
import { KinenixError } from '../../core/errors.ts';
import { readText } from './body.ts';
import type { Answer } from './exchange.ts';
import type { Request } from './request.ts';

/** A longer body is left out of the record, since half of it could hold half a secret. */
const QUOTABLE = { maxBytes: 2000, fix: '' };

const CHECK_THE_REQUEST = 'Check the method, the headers and the payload against the API.';
const WAIT_AND_RETRY = 'The trouble is on the server; max_retries and retry_interval wait it out.';
const CHECK_THE_ADDRESS = 'Check the address, and the values placed in it.';
const CHECK_THE_CREDENTIALS = 'Check the token or password in the headers, and what it may do.';

const FIX_BY_STATUS: Record<number, string> = {
  401: CHECK_THE_CREDENTIALS,
  403: CHECK_THE_CREDENTIALS,
  404: CHECK_THE_ADDRESS,
  407: 'The proxy wants a login; put it in HTTP_PROXY, before the host.',
  410: CHECK_THE_ADDRESS,
  429: 'Call it less often: add a logic.delay, or max_retries with a longer retry_interval.',
};

export class HttpStatusError extends KinenixError {}

export async function statusError(answer: Answer, first: Request): Promise<HttpStatusError> {
  const { request, response } = answer;
  const { statusCode = 0 } = response;
  const status = `${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim();
  const message = `${request.method} ${request.target} answered ${status}`;

  const lostCredentials = request.url.origin !== first.url.origin;
  let fix = FIX_BY_STATUS[statusCode] ?? (statusCode >= 500 ? WAIT_AND_RETRY : CHECK_THE_REQUEST);
  if (fix === CHECK_THE_CREDENTIALS && lostCredentials) {
    fix = `Credentials do not follow a redirect; if you trust ${request.url.origin}, call it directly.`;
  }
  return new HttpStatusError('HttpError', message, { rootCause: await reasonOf(answer), fix });
}

async function reasonOf(answer: Answer): Promise<string> {
  const text = (await readText(answer, QUOTABLE).catch(() => '')).trim();
  const isPage = answer.response.headers['content-type']?.includes('html');
  if (text && !isPage) return `The server said: ${text}`;
  return 'The server gave this status, and no reason short enough to record.';
}
