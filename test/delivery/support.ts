import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { flow, loop, show, step } from '../support/flow-text.ts';
import { API_KEY } from '../support/hub.ts';
import { listenOnLoopback } from '../support/loopback.ts';
import { eventually, workspace } from '../support/workspace.ts';

export const TELEMETRY = '/api/v1/telemetry';

export const RUNS = `SELECT status, step_count,
  (SELECT count(*) FROM step_results WHERE execution_id = v_runs.execution_id) AS stored
  FROM v_runs ORDER BY started_at`;

/** A row of RUNS. */
export const storedRun = (steps, status = 'success') => ({
  status,
  step_count: steps,
  stored: steps,
});

export const reportingTo = (url) => ({ KINENIX_HUB_URL: url, KINENIX_HUB_API_KEY: API_KEY });

export const outboxOf = (space) => space.find('home/.kinenix/outbox/2*');

/** A worker whose bundle runs this many steps, the last of them being its loop. */
export function worker(steps, env = {}) {
  const text = flow({ steps: [loop('Each', { times: steps - 1 }, show('Work'))] });
  return workspace({ 'bundle/flow.md': text }, env);
}

/** An HTTP server that gives each request, with its body, to `answer`. Returns its URL. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body !== undefined) await answer(request, response, body);
  });
  return `http://127.0.0.1:${await listenOnLoopback(server)}`;
}

/**
 * Stands between workers and `relay.hub`. `relay.intercept` may answer a batch in the Hub's place,
 * by returning true; it can `forward()` the batch first. `batches` lists what has passed.
 */
export async function startRelay(hub) {
  const relay = { url: '', hub, batches: [], intercept: () => false };
  relay.url = await serve(async (request, response, body) => {
    const options = {
      method: request.method,
      headers: { 'X-API-Key': request.headers['x-api-key'] },
      body: body || undefined,
    };
    const forward = () => fetch(relay.hub.url + request.url, options);
    try {
      if (request.url === TELEMETRY) {
        const batch = JSON.parse(body).payload;
        relay.batches.push(batch);
        if (await relay.intercept({ batch, response, forward })) return;
      }
      const answer = await forward();
      response.writeHead(answer.status).end(await answer.text());
    } catch {
      response.destroy();
    }
  });
  return relay;
}

/**
 * Starts a run of five items that stays in the step "Submit" of the third until `release()`.
 * It has ended 5 steps by then, and ends 11 in all.
 */
export async function startHeldRun(env = {}, space = workspace({}, env)) {
  let held = null;
  const url = await serve((request, response) => {
    if (request.url === '/R003') held = response;
    else response.end();
  });
  const items = ['R001', 'R002', 'R003', 'R004', 'R005'];
  const submit = step('Submit', 'http.request', { url: `${url}/\${item}` });
  const steps = [loop('Each', { items, item_label: '${item}' }, show('Prepare'), submit)];
  space.write('held/flow.md', flow({ name: 'Held', steps }));

  const run = space.start(['run', 'held']);
  await eventually(() => held);
  return {
    space,
    release() {
      held.end();
      return run.ended;
    },
    kill() {
      run.child.kill('SIGKILL');
      return run.ended;
    },
  };
}
