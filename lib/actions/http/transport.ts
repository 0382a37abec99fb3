import {
  type Agent,
  request as httpRequest,
  type IncomingMessage,
  type RequestOptions,
} from 'node:http';
import type { Duplex } from 'node:stream';
import { KinenixError } from '../../core/errors.ts';
import { explainNetworkError } from '../../core/network-error.ts';
import type { Request } from './request.ts';

export interface SendOptions {
  proxy: URL | undefined;
  signal: AbortSignal;
  /** Called once the whole request has left this machine. */
  onSent(): void;
}

interface Dialling extends RequestOptions {
  /** Receives each socket that is opened for the request. */
  dialled?: Duplex[];
}

/** As much as a browser takes; the cookies of a single sign-on can pass Node's 16 KiB. */
const MAX_HEADER_BYTES = 256 * 1024;

const agents = new Map<string, Agent>();

/** Whether sending the request twice could do its work twice. */
export function actsEachTime({ method }: Request): boolean {
  return method === 'POST' || method === 'PATCH';
}

/** Sends one request, and resolves at the head of its answer. `signal` ends the body too. */
export async function send(request: Request, options: SendOptions): Promise<IncomingMessage> {
  const { url, method, body } = request;
  const { proxy, signal, onSent } = options;
  // A kept connection may have died unseen, which only a second try can get past.
  const agent = await agentFor(url.protocol, proxy, !actsEachTime(request));
  signal.throwIfAborted();

  const headers = Object.fromEntries(request.headers);
  if (body) headers['content-length'] = String(body.length);
  const dialled: Duplex[] = [];
  const settings: Dialling = { method, headers, agent, dialled, maxHeaderSize: MAX_HEADER_BYTES };
  const outgoing = httpRequest(url, settings);
  const { promise, resolve, reject } = Promise.withResolvers<IncomingMessage>();
  const abort = (): void => {
    outgoing.destroy();
    // A request that still waits for a proxy's tunnel reports nothing when it is destroyed.
    reject(signal.reason);
  };
  signal.addEventListener('abort', abort);
  outgoing.on('close', () => signal.removeEventListener('abort', abort));
  // Unheard, this ends the request with neither a response nor an error.
  outgoing.on('upgrade', (_response, socket) => {
    socket.destroy();
    reject(new Error('it switched to another protocol'));
  });
  outgoing.on('finish', onSent).on('response', resolve).on('error', reject).end(body);

  try {
    return await promise;
  } catch (error) {
    for (const socket of dialled) socket.destroy();
    signal.throwIfAborted();
    if (outgoing.reusedSocket) return send(request, options);
    throw explainFailure(error as NodeJS.ErrnoException, request, proxy);
  }
}

async function agentFor(
  protocol: string,
  proxy: URL | undefined,
  keepAlive: boolean,
): Promise<Agent> {
  const key = `${protocol} ${proxy} ${keepAlive}`;
  const known = agents.get(key);
  if (known) return known;

  const { Agent } = protocol === 'https:' ? await import('node:https') : await import('node:http');
  const proxyEnv = { HTTP_PROXY: proxy?.href, HTTPS_PROXY: proxy?.href };
  const agent = new Agent({ keepAlive, proxyEnv });
  // A request learns of its socket only once a proxy's tunnel is open, too late to end the wait.
  const connect = agent.createConnection.bind(agent);
  agent.createConnection = (options: Dialling, callback) => {
    const socket = connect(options, callback);
    if (socket) options.dialled?.push(socket);
    return socket;
  };
  agents.set(key, agent);
  return agent;
}

function explainFailure(
  error: NodeJS.ErrnoException,
  { target }: Request,
  proxy: URL | undefined,
): KinenixError {
  if (!proxy) return explainNetworkError(error, target);
  if (error.code === 'ERR_PROXY_TUNNEL') {
    return new KinenixError('ProxyError', `the proxy ${proxy.host} did not connect to ${target}`, {
      rootCause: `${error.message}.`,
      fix: "Check the proxy's login and rules, or list the host in NO_PROXY.",
    });
  }
  const neverConnected = error.syscall === 'connect' || error.syscall === 'getaddrinfo';
  const culprit =
    neverConnected || error instanceof AggregateError
      ? `the proxy ${proxy.host}`
      : `${target} (through the proxy ${proxy.host})`;
  return explainNetworkError(error, culprit);
}
