import type { IncomingMessage } from 'node:http';
import { KinenixError } from '../../core/errors.ts';
import { parseWebAddress, type Request } from './request.ts';

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** Any other header may be a credential, whatever its name. */
const HARMLESS_HEADERS = /^(?:accept(?:-.+)?|content-type|range|user-agent)$/;

/** The request that a redirect asks for; undefined when the response is none. */
export function redirectOf(
  request: Request,
  response: IncomingMessage,
  firstTarget: string,
): Request | undefined {
  const { statusCode = 0 } = response;
  if (!REDIRECT_STATUSES.includes(statusCode) || !response.headers.location) return undefined;

  const location = Buffer.from(response.headers.location, 'latin1').toString();
  const url = parseWebAddress(location, request.url);
  if (!url) {
    const message = `${firstTarget} redirects to '${location}', which is no web address`;
    throw new KinenixError('BadRedirect', message, {
      fix: 'Check the address; only redirects to http:// and https:// are followed.',
    });
  }

  const sameOrigin = url.origin === request.url.origin;
  const headers = new Map(
    [...request.headers].filter(([name]) => sameOrigin || HARMLESS_HEADERS.test(name)),
  );
  // The rest of the new address may hold a signature that no redaction knows of.
  const target = sameOrigin ? request.target : `${url.origin} (by redirect from ${firstTarget})`;
  if (!pointsToResult(request, statusCode, url)) return { ...request, url, headers, target };

  headers.delete('content-type');
  return { method: 'GET', url, headers, body: undefined, target };
}

/**
 * Whether the server has acted and points to the outcome, or has only moved. A GET in place of a
 * POST that has moved, say to https, would succeed with nothing posted.
 */
function pointsToResult({ method, url: from }: Request, statusCode: number, to: URL): boolean {
  if (statusCode === 303) return method !== 'HEAD';
  const movedHouse = to.origin !== from.origin && to.pathname === from.pathname;
  return statusCode === 302 && method === 'POST' && !movedHouse;
}
