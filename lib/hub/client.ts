import type { IncomingMessage } from 'node:http';
import { type ErrorFacts, KinenixError } from '../core/errors.ts';
import { EXIT } from '../core/exit-codes.ts';
import { explainNetworkError } from '../core/network-error.ts';
import type { DashboardLogin } from './credentials.ts';
import { stoppableLookup } from './host-lookup.ts';
import { isLoopback } from './settings.ts';

export interface HubRequest {
  /** Such as `/api/v1/healthz`. */
  path: string;
  /** JSON, which makes it a POST. A function gives a large body in pieces, and is called twice. */
  body?: string | (() => Iterable<Buffer>);
  apiKey?: string;
  login?: DashboardLogin;
  signal?: AbortSignal;
  /** Gives up when nothing has passed either way for this long. */
  idleTimeoutMs?: number;
}

const MOST_ANSWER_BYTES = 16 * 1024 * 1024;

/**
 * Sends one request, and gives the response to be streamed, whatever its status. Throws, with exit
 * code 6, when the Hub is out of reach or refuses the credentials. It follows no redirect, which
 * would take the credentials elsewhere.
 */
export async function requestHub(url: string, hubRequest: HubRequest): Promise<IncomingMessage> {
  const response = await send(url, hubRequest).catch((thrown) => {
    throw hubOutOfReach(thrown, url);
  });
  if (response.statusCode !== 401 && response.statusCode !== 403) return response;

  response.destroy();
  const [what, fix] = hubRequest.login
    ? ['dashboard login', 'Set KINENIX_HUB_DASHBOARD_USER and KINENIX_HUB_DASHBOARD_PASSWORD']
    : ['API key', `Run 'kinenix connect ${url} --key KEY', or set KINENIX_HUB_API_KEY`];
  throw hubUnavailable('HubRefusedCredentials', `the Hub at ${url} refused the ${what}`, {
    fix: `${fix}; 'kinenix hub show-key' on the Hub's machine prints the credentials.`,
  });
}

/** The JSON that a response holds; undefined when it holds something else. */
export async function readAnswer(response: IncomingMessage, url: string): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of response) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MOST_ANSWER_BYTES) return undefined;
    }
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return undefined;
    throw hubOutOfReach(thrown, url);
  }
}

export function hubOutOfReach(thrown: unknown, url: string): KinenixError {
  const error = explainNetworkError(thrown, `the Hub at ${url}`);
  return hubUnavailable(error.name, error.message, error);
}

export function hubUnavailable(name: string, message: string, facts: ErrorFacts): KinenixError {
  const { rootCause, fix } = facts;
  return new KinenixError(name, message, { rootCause, fix, exitCode: EXIT.hubUnavailable });
}

async function send(url: string, hubRequest: HubRequest): Promise<IncomingMessage> {
  const { path, body, signal, idleTimeoutMs } = hubRequest;
  const { pipeline } = await import('node:stream');
  const http = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  // A connection of its own for each request, so none can have gone stale.
  const agent = new http.Agent(isLoopback(url) ? {} : { proxyEnv: process.env });

  const method = body === undefined ? 'GET' : 'POST';
  const headers = headersFor(hubRequest);
  const over = new AbortController();
  const request = http.request(url + path, {
    method,
    headers,
    agent,
    signal,
    timeout: idleTimeoutMs,
    lookup: stoppableLookup(over.signal),
  });
  request.on('close', () => over.abort());

  return new Promise((resolve, reject) => {
    request.on('response', resolve).on('error', reject);
    request.on('timeout', () => request.destroy(new Error('ETIMEDOUT')));
    if (typeof body === 'function') pipeline(body(), request, () => {});
    else request.end(body);
  });
}

function headersFor({ body, apiKey, login }: HubRequest): Record<string, string | number> {
  const headers: Record<string, string | number> = {};
  if (apiKey) headers['X-API-Key'] = apiKey;
  if (login) {
    const encoded = Buffer.from(`${login.user}:${login.password}`).toString('base64');
    headers.Authorization = `Basic ${encoded}`;
  }
  if (body !== undefined) {
    let bytes = 0;
    for (const piece of typeof body === 'string' ? [body] : body()) {
      bytes += Buffer.byteLength(piece);
    }
    headers['Content-Type'] = 'application/json';
    headers['Content-Length'] = bytes;
  }
  return headers;
}
