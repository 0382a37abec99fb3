import type { IncomingMessage } from 'node:http';
import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import { LIMITS, limitExceeded } from '../../core/limits.ts';
import { LONGEST_TIMER_MS } from '../../core/sleep.ts';
import { proxyFor } from './proxy.ts';
import { redirectOf } from './redirect.ts';
import type { Request } from './request.ts';
import { HttpStatusError } from './status-error.ts';
import { actsEachTime, send } from './transport.ts';

/** The last response of a chain of redirects, and the request that it answers. */
export interface Answer {
  request: Request;
  response: IncomingMessage;
}

interface Progress {
  sent: boolean;
  answer?: Answer;
}

const GATEWAY_TIMEOUT = 504;

/** Sends a request, follows its redirects and lets `read` take the answer, under one deadline. */
export async function exchange<Result>(
  request: Request,
  timeoutSeconds: number,
  context: ActionContext,
  read: (answer: Answer) => Promise<Result>,
): Promise<Result> {
  context.signal.throwIfAborted();
  const deadline = new AbortController();
  const abort = (): void => deadline.abort();
  const timer = setTimeout(abort, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS));
  context.signal.addEventListener('abort', abort);

  const progress: Progress = { sent: false };
  try {
    progress.answer = await followRedirects(request, context, deadline.signal, progress);
    return await read(progress.answer);
  } catch (thrown) {
    progress.answer?.response.destroy();
    context.signal.throwIfAborted();
    const ranOut = deadline.signal.aborted && !(thrown instanceof HttpStatusError);
    const error = ranOut ? timedOut(request, timeoutSeconds, progress) : thrown;
    throw error instanceof KinenixError && mayHaveActed(request, progress, error)
      ? notToBeRepeated(request, error)
      : error;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', abort);
  }
}

async function followRedirects(
  first: Request,
  context: ActionContext,
  signal: AbortSignal,
  progress: Progress,
): Promise<Answer> {
  const onSent = (): void => {
    progress.sent = true;
  };
  let request = first;
  for (let redirects = 0; redirects <= LIMITS.httpRedirects; redirects++) {
    const proxy = proxyFor(request.url, context.env);
    progress.answer = { request, response: await send(request, { proxy, signal, onSent }) };
    const next = redirectOf(request, progress.answer.response, first.target);
    if (!next) return progress.answer;

    progress.answer.response.destroy();
    progress.answer = undefined;
    // A server that asks for the same request elsewhere has not acted on it.
    progress.sent = next.method !== first.method;
    request = next;
  }
  throw limitExceeded(
    `the chain from ${first.target}`,
    `${LIMITS.httpRedirects} redirects`,
    'The redirects go in a circle; the site may want a login or a cookie.',
  );
}

function timedOut({ target }: Request, seconds: number, { sent, answer }: Progress): KinenixError {
  let rootCause = 'The request could not be sent: the host is down, or a firewall drops it.';
  if (sent) rootCause = 'The server took the request, and stayed silent.';
  if (answer) rootCause = 'The answer began, but was too slow or had no end.';

  const what = answer ? 'finish its answer' : 'answer';
  return new KinenixError('NetworkTimeout', `${target} did not ${what} within ${seconds} s`, {
    rootCause,
    fix: "Check that the server is well; if it is only slow, raise the step's timeout (seconds).",
  });
}

/** True unless the request never left, the server refused it, or it can tell a repeat. */
function mayHaveActed(first: Request, { sent, answer }: Progress, error: KinenixError): boolean {
  if (!actsEachTime(first) || !sent || first.headers.has('idempotency-key')) return false;
  const refused =
    error instanceof HttpStatusError &&
    answer?.request.method === first.method &&
    answer.response.statusCode !== GATEWAY_TIMEOUT;
  return !refused;
}

function notToBeRepeated({ method }: Request, error: KinenixError): KinenixError {
  const doubt = `The server may have carried out this ${method}, so it is not tried again.`;
  return new KinenixError(error.name, error.message, {
    rootCause: error.rootCause ? `${error.rootCause} ${doubt}` : doubt,
    fix: `Check whether it took effect before you repeat it. ${error.fix}`,
    retryable: false,
  });
}
