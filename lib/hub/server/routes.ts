import { notForWebPages } from '../dashboard/other-sites.ts';
import { DASHBOARD_ROUTES } from '../dashboard/routes.ts';
import { answerCatalog, answerDescribe, answerQuery } from '../query/routes.ts';
import type { Exchange } from './exchange.ts';
import type { Credential } from './gate.ts';
import { answerHealth, confirmKey, receiveHeartbeat, receiveTelemetry } from './worker-routes.ts';

export type Route = readonly [
  method: 'GET' | 'POST',
  /** A last part of `*` matches the rest of the path. */
  path: string,
  needs: Credential | 'nothing',
  /** Answers, or throws: a `Refusal` gives its own status. */
  handle: (exchange: Exchange) => void | Promise<void>,
];

export const ROUTES: readonly Route[] = [
  ['GET', '/api/v1/healthz', 'nothing', answerHealth],
  ['GET', '/api/v1/auth/worker', 'apiKey', confirmKey],
  ['POST', '/api/v1/telemetry', 'apiKey', receiveTelemetry],
  ['POST', '/api/v1/heartbeat', 'apiKey', receiveHeartbeat],
  ['POST', '/api/v1/query', 'login', notForWebPages(answerQuery)],
  ['GET', '/api/v1/query/catalog', 'login', notForWebPages(answerCatalog)],
  ['GET', '/api/v1/query/describe/*', 'login', notForWebPages(answerDescribe)],
  ...DASHBOARD_ROUTES,
];
