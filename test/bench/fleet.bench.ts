import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { openHubDatabase } from '../../lib/hub/database.ts';
import { liveBatch, scratchFile, step } from '../hub/records.ts';
import { startHub, WITH_KEY } from '../support/hub.ts';
import { compare, report } from './measure.ts';

const WORKERS = 50;
const BATCHES_EACH = 20;
const STEPS_PER_BATCH = 100;
const TOTAL_STEPS = WORKERS * BATCHES_EACH * STEPS_PER_BATCH;
const IDLE_MS = 20_000;

const sequence = (length) => Array.from({ length }, (_, index) => index);

const batches = sequence(BATCHES_EACH).map((batch) =>
  sequence(STEPS_PER_BATCH).map((index) => {
    const seq = batch * STEPS_PER_BATCH + index + 1;
    const loop = { index: seq, of: 2000, item: `R${seq} HONDA HR-V` };
    const start_time = new Date(Date.now() + seq * 7).toISOString();
    return step(seq, { loop, start_time, output: `quote ${seq} saved` });
  }),
);

const bodiesByWorker = sequence(WORKERS).map((worker) =>
  batches.map((steps) =>
    Buffer.from(JSON.stringify({ worker_id: `pi-${worker}`, payload: liveBatch(steps) })),
  ),
);

/** Each batch has a connection of its own, as it has from a real worker. */
async function postAll(url) {
  const options = { method: 'POST', headers: WITH_KEY, agent: new Agent() };
  const work = async (bodies) => {
    for (const body of bodies) {
      const [response] = await once(
        request(`${url}/api/v1/telemetry`, options).end(body),
        'response',
      );
      const answer = await text(response);
      if (response.statusCode !== 200) throw new Error(answer);
    }
  };
  await Promise.all(bodiesByWorker.map(work));
}

function checkCount([{ steps }]) {
  if (steps !== TOTAL_STEPS) throw new Error(`${steps} steps are stored, not ${TOTAL_STEPS}`);
}

async function overHttp() {
  await using hub = await startHub();
  const started = performance.now();
  await postAll(hub.url);
  const seconds = (performance.now() - started) / 1000;
  checkCount(hub.select('SELECT count(*) AS steps FROM step_results'));
  return { seconds };
}

/** The same rows and indexes, with one durable commit for each batch. */
async function bareInserts() {
  using db = openHubDatabase(scratchFile());
  const insert = db.prepare('INSERT INTO step_results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
  const started = performance.now();
  for (const steps of batches) {
    for (const worker of sequence(WORKERS)) {
      db.exec('BEGIN');
      for (const each of steps) {
        const { file, line, path, loop, retries, output } = each;
        const details = JSON.stringify({ v: 1, file, line, path, loop, retries, output });
        const { seq, section, step_id, step_name, action, status, start_time, duration_seconds } =
          each;
        insert.run(
          `run-${worker}`,
          seq,
          section,
          step_id,
          step_name,
          action,
          status,
          start_time,
          duration_seconds,
          details,
        );
      }
      db.exec('COMMIT');
    }
  }
  const seconds = (performance.now() - started) / 1000;
  checkCount(db.prepare('SELECT count(*) AS steps FROM step_results').all());
  return { seconds };
}

const BARE_SERVER = `
  globalThis.db = new (require('node:sqlite').DatabaseSync)(process.argv[1]);
  db.prepare('SELECT count(*) FROM executions').get();
  require('node:http')
    .createServer((request, response) => request.resume().on('end', () => response.end()))
    .listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

function residentMegabytes(pid) {
  return Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1]) / 1024;
}

/** The bare server is measured before any request, and after the same load, which it discards. */
async function idleMemory() {
  await using hub = await startHub();
  using bare = spawn(process.execPath, ['-e', BARE_SERVER, hub.space.path('home/.kinenix/hub.db')]);
  const [port] = await once(bare.stdout, 'data');
  const bareUnused = residentMegabytes(bare.pid);
  await postAll(`http://127.0.0.1:${Number(port)}`);
  await postAll(hub.url);
  await sleep(IDLE_MS);
  return {
    ours: residentMegabytes(hub.child.pid),
    bareUsed: residentMegabytes(bare.pid),
    bareUnused,
  };
}

const times = await compare({ overHttp, bareInserts }, 3);
report({
  work: `Ingest ${TOTAL_STEPS.toLocaleString('en')} steps from ${WORKERS} workers over HTTP`,
  against: 'bare durable inserts',
  ours: times.overHttp.seconds,
  theirs: times.bareInserts.seconds,
  goal: 2,
});

const { ours, bareUsed, bareUnused } = await idleMemory();
const idle = { work: '`hub serve`, idle after that load', ours, unit: 'MB' };
report({
  ...idle,
  against: 'a bare `node:http` server after the same load',
  theirs: bareUsed,
  goal: 1.5,
});
report({ ...idle, against: 'that server before any request', theirs: bareUnused });
