import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { HubCredentials } from '../credentials.ts';
import { Refusal } from './exchange.ts';
import { Turnstile, type Verdict } from './turnstile.ts';

export type Credential = 'apiKey' | 'login';

/** Returns when the request has that credential, and throws a `Refusal` when it does not. */
export type Gate = (
  needs: Credential,
  request: IncomingMessage,
  response: ServerResponse,
) => Promise<void>;

export function createGate({ apiKey, user, password }: HubCredentials): Gate {
  const judges = { apiKey: judgeOf(apiKey), login: judgeOf(`${user}:${password}`) };

  return async (needs, request, response) => {
    const given = givenCredential(needs, request);
    const verdict = given ? await judges[needs](given, request.socket.remoteAddress) : 'missing';
    if (verdict === 'right') return;

    const what = needs === 'login' ? 'the dashboard login' : 'the API key in X-API-Key';
    if (verdict === 'untried') {
      response.setHeader('Retry-After', 2);
      const message = `${what} was not checked, because too many wrong ones are being tried`;
      throw new Refusal(429, message, "Try again. The Hub's log shows where they come from.");
    }
    if (needs === 'login') {
      response.setHeader('WWW-Authenticate', 'Basic realm="Kinenix Hub", charset="UTF-8"');
    }
    const fix = "'kinenix hub show-key' on the Hub's machine prints the credentials.";
    throw new Refusal(401, `${what} is ${verdict}`, fix);
  };
}

/**
 * Strangers share one turnstile, so that more addresses buy no more guesses. An address that has
 * given the credential gets its own, so that no stranger can hold it up.
 */
function judgeOf(credential: string): (given: Buffer, address?: string) => Promise<Verdict> {
  const expected = hash('sha256', credential);
  const strangers = new Turnstile();
  const known = new Map<string | undefined, Turnstile>();

  return async (given, address) => {
    const verdict = await (known.get(address) ?? strangers).judge(hash('sha256', given), expected);
    if (verdict === 'right' && !known.has(address)) known.set(address, new Turnstile());
    return verdict;
  };
}

function givenCredential(needs: Credential, { headers }: IncomingMessage): Buffer | undefined {
  if (needs === 'apiKey') {
    return headers['x-api-key'] ? Buffer.from(String(headers['x-api-key']), 'latin1') : undefined;
  }
  const encoded = /^Basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  return encoded ? Buffer.from(encoded, 'base64') : undefined;
}
