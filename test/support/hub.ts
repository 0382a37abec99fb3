import { DatabaseSync } from 'node:sqlite';
import { eventually, workspace } from './workspace.ts';

export const API_KEY = 'worker-key-for-tests';
export const PASSWORD = 'dashboard-password-for-tests';

export const WITH_KEY = { 'X-API-Key': API_KEY };
export const WITH_LOGIN = { Authorization: `Basic ${btoa(`admin:${PASSWORD}`)}` };

const CREDENTIALS = { KINENIX_HUB_API_KEY: API_KEY, KINENIX_HUB_DASHBOARD_PASSWORD: PASSWORD };

const running = new Set();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** Rows of a workspace's own hub.db, as plain objects. */
export function selectIn(space, sql, ...parameters) {
  using db = new DatabaseSync(space.path('home/.kinenix/hub.db'), { timeout: 10_000 });
  return db
    .prepare(sql)
    .all(...parameters)
    .map((row) => ({ ...row }));
}

/**
 * Starts a real `hub serve` on loopback, on the hub.db of `space`. End it with `stop()`, or declare
 * it with `await using`. Its `env` points a worker, or `hub query`, at it.
 */
export async function startHub({
  space = workspace(),
  port = 0,
  args = [],
  env = CREDENTIALS,
} = {}) {
  const { child, output, ended } = space.start(['hub', 'serve', '--port', `${port}`, ...args], env);
  running.add(child);
  const url = await eventually(() => {
    if (child.exitCode !== null) throw new Error(`hub serve ended: ${output.stderr}`);
    return output.stdout.match(/listening on (\S+)/)?.[1];
  });

  function stop(signal = 'SIGTERM') {
    child.kill(signal);
    return ended;
  }

  /** Posts JSON, or text or bytes as they are, and gives the status and the parsed answer. */
  async function post(path, body, headers = WITH_KEY) {
    const isRaw = typeof body === 'string' || body instanceof Uint8Array;
    const options = { method: 'POST', headers, body: isRaw ? body : JSON.stringify(body) };
    const response = await fetch(url + path, options);
    return { status: response.status, answer: await response.json() };
  }

  return {
    url,
    port: Number(new URL(url).port),
    space,
    child,
    output,
    env: { KINENIX_HUB_URL: url, ...CREDENTIALS },
    get: (path, headers = WITH_LOGIN) => fetch(url + path, { headers }),
    post,
    select: (sql, ...parameters) => selectIn(space, sql, ...parameters),
    stop,
    [Symbol.asyncDispose]: () => stop(),
  };
}
