import { EventEmitter } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { listenOnLoopback } from '../support/loopback.ts';
import { SECRETS } from './flows.ts';

const PAGE = `<title>${SECRETS.PORTAL_LOGIN}</title><input type="password">`;

/**
 * The site that one run works on. What it has `heard` is evidence that owes nothing to the records.
 * It echoes a secret, refuses items that end in `x`, and emits `item` with each one's number.
 */
export async function startWitness(pauseMs) {
  const witness = Object.assign(new EventEmitter(), { heard: [], runId: undefined });
  const server = createServer(async (request, response) => {
    const [, route, runId, item] = request.url.split(/[/?]/);
    if (route === 'submit') {
      witness.runId = runId;
      witness.emit('item', witness.heard.push(item));
      await sleep(pauseMs);
    }
    response.writeHead(isRefused(item) ? 500 : 200, { 'Content-Type': 'text/html' }).end(PAGE);
  });
  witness.url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  return witness;
}

export function isRefused(item) {
  return item?.endsWith('x') ?? false;
}
