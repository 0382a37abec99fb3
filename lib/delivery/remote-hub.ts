import { KinenixError } from '../core/errors.ts';
import { type HubRequest, hubUnavailable, readAnswer, requestHub } from '../hub/client.ts';
import type { HubConnection } from '../hub/settings.ts';
import { BAD_PAYLOAD, type Destination, TOO_LARGE } from './destination.ts';

type Answer = Record<string, unknown>;

const TELEMETRY = '/api/v1/telemetry';
const ANSWER_TIMEOUT_MS = 15_000;

export function remoteHub(hub: HubConnection): Destination {
  // Asked again after any failure, since another Hub may be there when it comes back.
  let takesBatches: boolean | undefined;

  async function post(
    path: string,
    body: HubRequest['body'],
    signal: AbortSignal,
  ): Promise<Answer> {
    try {
      return await askHub(hub.url, { path, body, signal, apiKey: requireKey(hub) });
    } catch (thrown) {
      takesBatches = undefined;
      throw thrown;
    }
  }

  return {
    url: hub.url,
    name: `the Hub at ${hub.url}`,

    async sendBatch(envelope, signal) {
      const { acknowledged_seq } = await post(TELEMETRY, JSON.stringify(envelope), signal);
      if (typeof acknowledged_seq !== 'number') throw notAHub(hub.url);
      return acknowledged_seq;
    },

    async sendHeartbeat(heartbeat, signal) {
      await post('/api/v1/heartbeat', JSON.stringify(heartbeat), signal);
    },

    async wholeLogsOnly(signal) {
      takesBatches ??=
        (await askHub(hub.url, { path: '/api/v1/healthz', signal })).batches === true;
      if (takesBatches) return undefined;
      return async (workerId, log) => {
        const answer = await post(TELEMETRY, () => inEnvelope(workerId, log()), signal);
        if (!answer.execution_id) throw notAHub(hub.url);
      };
    },
  };
}

/** The object that a Hub answers with; anything else is thrown as an error that names it. */
export async function askHub(url: string, request: HubRequest): Promise<Answer> {
  const response = await requestHub(url, { ...request, idleTimeoutMs: ANSWER_TIMEOUT_MS });
  const json = await readAnswer(response, url);
  const answer = typeof json === 'object' && json !== null ? (json as Answer) : undefined;
  const status = response.statusCode ?? 0;
  if (status < 300 && answer) return answer;
  if (status < 300 || status === 404) throw notAHub(url);
  if (status < 400) {
    throw hubUnavailable('HubMoved', `${url} redirects to ${response.headers.location}`, {
      fix: "Connect to the Hub's new address; a key is never sent on through a redirect.",
    });
  }

  const reason = typeof answer?.detail === 'string' ? answer.detail : response.statusMessage;
  const message = `the Hub at ${url} answered ${status}: ${reason}`;
  // Without JSON it is a proxy that speaks, as when plain HTTP meets a TLS port: no record's fault.
  const recordRefused = request.path === TELEMETRY && (status === 400 || status === 422) && answer;
  if (recordRefused) throw new KinenixError(BAD_PAYLOAD, message);
  throw hubUnavailable(status === 413 ? TOO_LARGE : 'HubFailed', message, {
    fix: "Look in the Hub's log, and in that of any proxy in front of it.",
  });
}

export function requireKey({ url, apiKey }: HubConnection): string {
  if (apiKey) return apiKey;
  throw hubUnavailable('HubRefusedCredentials', `there is no API key for the Hub at ${url}`, {
    fix: `Run 'kinenix connect ${url} --key KEY', or set KINENIX_HUB_API_KEY; 'kinenix hub show-key' on the Hub's machine prints the key.`,
  });
}

function notAHub(url: string): KinenixError {
  return hubUnavailable('NotAHub', `${url} does not answer like a Kinenix Hub`, {
    rootCause: 'Another server has this address, or a proxy or login page answers in its place.',
    fix: 'Check the address and the port.',
  });
}

function* inEnvelope(workerId: string, log: Iterable<Buffer>): Generator<Buffer> {
  yield Buffer.from(`{"worker_id":${JSON.stringify(workerId)},"payload":`);
  yield* log;
  yield Buffer.from('}');
}
