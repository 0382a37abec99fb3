import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HubCredentials } from '../credentials.ts';
import { Refusal } from './exchange.ts';

export type Credential = 'apiKey' | 'login';

/** Returns when the request has that credential, and throws a 401 when it does not. */
export type Gate = (
  needs: Credential,
  request: IncomingMessage,
  response: ServerResponse,
) => Promise<void>;

const FREE_GUESSES = 3;
const FIRST_DELAY_MS = 250;
/** Short enough that a worker with a wrong key is told so before it stops waiting. */
const LONGEST_DELAY_MS = 1500;
const FORGET_AFTER_MS = 60_000;

/**
 * Wrong guesses are counted together, since behind a proxy all come from one address. For the same
 * reason only their own answers are held back: nobody can lock a worker out by guessing.
 */
export function createGate({ apiKey, user, password }: HubCredentials): Gate {
  const expected = { apiKey: Buffer.from(apiKey), login: Buffer.from(`${user}:${password}`) };
  let wrongGuesses = 0;
  let lastGuessMs = 0;

  function nextDelayMs(): number {
    if (performance.now() - lastGuessMs > FORGET_AFTER_MS) wrongGuesses = 0;
    lastGuessMs = performance.now();
    const excess = wrongGuesses++ - FREE_GUESSES;
    return excess < 0 ? 0 : Math.min(FIRST_DELAY_MS * 2 ** excess, LONGEST_DELAY_MS);
  }

  return async (needs, request, response) => {
    const given = givenCredential(needs, request);
    if (given && isSame(given, expected[needs])) return;
    if (given) await sleep(nextDelayMs());

    if (needs === 'login')
      response.setHeader('WWW-Authenticate', 'Basic realm="Kinenix Hub", charset="UTF-8"');
    const what = needs === 'login' ? 'the dashboard login' : 'the API key in X-API-Key';
    const fix = "'kinenix hub show-key' on the Hub's machine prints the credentials.";
    throw new Refusal(401, `${what} is ${given ? 'wrong' : 'missing'}`, fix);
  };
}

function givenCredential(needs: Credential, { headers }: IncomingMessage): Buffer | undefined {
  if (needs === 'apiKey') {
    return headers['x-api-key'] ? Buffer.from(String(headers['x-api-key']), 'latin1') : undefined;
  }
  const encoded = /^Basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  return encoded ? Buffer.from(encoded, 'base64') : undefined;
}

/** Takes the same time wherever they differ, and whether or not their lengths do. */
function isSame(given: Buffer, expected: Buffer): boolean {
  const sameLength = given.length === expected.length;
  return timingSafeEqual(sameLength ? given : expected, expected) && sameLength;
}
