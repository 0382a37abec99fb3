import { renameSync, rmSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { selectIn, startHub } from '../support/hub.ts';
import { closedPort } from '../support/loopback.ts';
import { eventually } from '../support/workspace.ts';
import {
  outboxOf,
  RUNS,
  reportingTo,
  serve,
  startHeldRun,
  startRelay,
  storedRun,
  worker,
} from './support.ts';

const warningsIn = ({ stderr }) => stderr.match(/^warning: .*/gm) ?? [];

test('runs made while the Hub is down go with the next run, oldest first and once', async () => {
  const port = await closedPort();
  const space = worker(3, reportingTo(`http://127.0.0.1:${port}`));
  const missed = [await space.run(), await space.run()];
  for (const result of missed) {
    assert.is(result.code, 0);
    assert.is(warningsIn(result).length, 1);
    assert.match(result.stderr, /waits in the outbox.*refused the connection/);
  }
  assert.is((await space.kinenix(['sync'])).code, 6);
  rmSync(space.path('bundle/logs'), { recursive: true });

  await using hub = await startHub({ port });
  const next = await space.run();
  assert.is(next.stderr, '');
  assert.equal(
    hub.select('SELECT run_id FROM executions ORDER BY rowid').map((row) => row.run_id),
    [...missed, next].map(({ log }) => log.run_id),
  );
  assert.equal(hub.select(RUNS), [storedRun(3), storedRun(3), storedRun(3)]);
  assert.equal(outboxOf(space), []);
  assert.equal(space.find('home/.kinenix/hub.db'), []);
});

test('a Hub that stores a run but never answers costs one warning, and gets it once', async () => {
  await using hub = await startHub();
  const relay = await startRelay(hub);
  relay.intercept = ({ forward }) => forward();
  const space = worker(3, reportingTo(relay.url));
  const result = await space.run();
  assert.is(result.code, 0);
  assert.is(warningsIn(result).length, 1);
  assert.match(result.stderr, 'did not answer in time');

  relay.intercept = () => false;
  assert.match((await space.kinenix(['sync'])).stdout, 'Delivered 1 run; 0 left');
  assert.equal(hub.select(RUNS), [storedRun(3)]);
});

test('after a Hub is killed in mid-batch, the worker goes on from its acknowledgement', async () => {
  const first = await startHub();
  const relay = await startRelay(first);
  relay.intercept = async ({ batch, forward }) => {
    if (!batch.step_results.some((step) => step.seq === 3000)) return false;
    await Promise.allSettled([forward(), first.stop('SIGKILL')]);
  };
  const space = worker(5000, reportingTo(relay.url));
  assert.is(warningsIn(await space.run()).length, 1);

  await using second = await startHub({ space: first.space });
  Object.assign(relay, { hub: second, batches: [], intercept: () => false });
  assert.is((await space.kinenix(['sync'])).code, 0);
  assert.equal(second.select(RUNS), [storedRun(5000)]);
  assert.not(
    relay.batches.flatMap((batch) => batch.step_results).some((step) => step.seq === 1500),
  );
});

test('a Hub whose database was replaced in mid-run gets the whole run again', async () => {
  await using first = await startHub();
  await using second = await startHub();
  const relay = await startRelay(first);
  const run = await startHeldRun(reportingTo(relay.url));
  await eventually(() => first.select(RUNS)[0]?.stored === 5);
  relay.hub = second;
  assert.is((await run.release()).stderr, '');
  assert.equal(second.select(RUNS), [storedRun(11)]);
});

test('when the Hub comes back in mid-run, that run and older ones reach it with no warning', async () => {
  const port = await closedPort();
  const space = worker(3, reportingTo(`http://127.0.0.1:${port}`));
  await space.run();
  const run = await startHeldRun({}, space);
  await using hub = await startHub({ port });
  await eventually(() => hub.select(RUNS).length === 2);
  assert.is((await run.release()).stderr, '');
  assert.equal(hub.select(RUNS), [storedRun(3), storedRun(11)]);
});

test('older runs get another try in mid-run, also when only their own request failed', async () => {
  await using hub = await startHub();
  const relay = await startRelay(hub);
  const space = worker(3, reportingTo(relay.url));
  relay.intercept = ({ response }) => response.writeHead(503).end();
  await space.run();
  relay.batches = [];
  relay.intercept = ({ response }) => relay.batches.length === 1 && response.writeHead(503).end();
  const run = await startHeldRun({}, space);
  await eventually(() => hub.select(RUNS).length === 2);
  assert.is((await run.release()).stderr, '');
});

test('syncs and runs that work the outbox together deliver each run once', async () => {
  await using hub = await startHub();
  const relay = await startRelay({ url: `http://127.0.0.1:${await closedPort()}` });
  const space = worker(3, reportingTo(relay.url));
  await Promise.all(Array.from({ length: 6 }, () => space.run(['--allow-overlap'])));

  relay.hub = hub;
  const commands = [['sync'], ['sync'], ['sync'], ['run', 'bundle']];
  for (const result of await Promise.all(commands.map((args) => space.kinenix(args)))) {
    assert.equal([result.code, result.stderr], [0, '']);
  }
  assert.is(relay.batches.filter((batch) => batch.final).length, 7);
  assert.equal(hub.select(RUNS), Array(7).fill(storedRun(3)));
  assert.equal(outboxOf(space), []);
});

test('an entry that another sync removes at that very moment is no error', async () => {
  const space = worker(2);
  space.write('home/.kinenix/hub.db', 'not a database yet');
  const { log } = await space.run();
  const [entry] = outboxOf(space);
  for (let copy = 0; copy < 300; copy++) {
    for (const file of ['run.json', 'steps.jsonl', 'marker.jsonl', 'lock']) {
      const text = space.read(`${entry}/${file}`).replaceAll(log.run_id, `copy-${copy}`);
      space.write(`${entry}-${copy}/${file}`, text);
    }
  }
  rmSync(space.path('home/.kinenix/hub.db'));

  const syncs = await Promise.all(Array.from({ length: 6 }, () => space.kinenix(['sync'])));
  assert.equal(syncs.map(({ stderr }) => stderr).join(''), '');
  assert.equal(selectIn(space, RUNS), Array(301).fill(storedRun(2)));
});

test('only a 400 or 422 sets a run aside, where it blocks no other and can be sent again', async () => {
  await using hub = await startHub();
  const relay = await startRelay(hub);
  const space = worker(2, reportingTo(relay.url));
  const refuse = (status, body, runId) => {
    relay.intercept = ({ batch, response }) =>
      (!runId || batch.run_id === runId) && response.writeHead(status).end(body);
  };
  refuse(500, '{}');
  const [first] = [await space.run(), await space.run()];
  const notTheRecordsFault = [
    [401, '{}'],
    [404, '{}'],
    [429, '{}'],
    [302, ''],
    [400, '<h1>use TLS</h1>'],
    [200, '<h1>Log in</h1>'],
    [200, '{}'],
  ];
  for (const [status, body] of notTheRecordsFault) {
    refuse(status, body);
    assert.is((await space.kinenix(['sync'])).code, 6);
    assert.is(outboxOf(space).length, 2);
  }

  refuse(422, '{"detail": "no such flow"}', first.log.run_id);
  assert.match((await space.kinenix(['sync'])).stderr, /set aside in .*422: no such flow/);
  assert.equal(hub.select(RUNS), [storedRun(2)]);

  relay.intercept = () => false;
  const [aside] = space.find('home/.kinenix/outbox/set-aside/*');
  renameSync(space.path(aside), space.path(aside.replace('set-aside/', '')));
  await space.kinenix(['sync']);
  assert.equal(hub.select(RUNS), [storedRun(2), storedRun(2)]);
});

test('a run that is too large for a proxy waits, and lets later ones by', async () => {
  await using hub = await startHub();
  const relay = await startRelay(hub);
  const space = worker(2, reportingTo(relay.url));
  relay.intercept = ({ response }) => response.writeHead(413).end();
  const [{ log }] = [await space.run(), await space.run()];
  relay.intercept = ({ batch, response }) =>
    batch.run_id === log.run_id && response.writeHead(413).end();
  assert.match((await space.kinenix(['sync'])).stdout, 'Delivered 1 run; 1 left');
});

test('a Python Hub gets a heartbeat, and one whole log at the end', async () => {
  const posted = [];
  const url = await serve((request, response, body) => {
    if (body) posted.push([request.url, JSON.parse(body)]);
    response.end('{"status": "ok", "execution_id": "e1"}');
  });
  const run = await startHeldRun(reportingTo(url));
  await eventually(() => posted.some(([, body]) => body.current_task === 'Held'));
  const result = await run.release();

  const logs = posted.filter(([path]) => path.endsWith('telemetry')).map(([, body]) => body);
  assert.equal(logs, [{ worker_id: 'test-worker', payload: run.space.logOf(result) }]);
  assert.equal(outboxOf(run.space), []);
});

test('a locked local database fails no run, and gets it later', async () => {
  const space = worker(3);
  await space.run();
  using other = new DatabaseSync(space.path('home/.kinenix/hub.db'));
  other.exec('BEGIN IMMEDIATE');
  const result = await space.run();
  other.exec('COMMIT');
  assert.is(result.code, 0);
  assert.match(result.stderr, /waits in the outbox.*database is locked/);
  await space.kinenix(['sync']);
  assert.equal(selectIn(space, RUNS), [storedRun(3), storedRun(3)]);
});

test('a corrupt local database is left as it is, and the run waits for a new one', async () => {
  const space = worker(3);
  space.write('home/.kinenix/hub.db', 'what a failing SD card left of it');
  const result = await space.run();
  assert.is(result.code, 0);
  assert.match(result.stderr, 'hub.db: file is not a database');
  assert.is(space.read('home/.kinenix/hub.db'), 'what a failing SD card left of it');

  rmSync(space.path('home/.kinenix/hub.db'));
  await space.kinenix(['sync']);
  assert.equal(selectIn(space, RUNS), [storedRun(3)]);
});

test('with no outbox to write to, a run still reaches the Hub', async () => {
  await using hub = await startHub();
  const space = worker(3, hub.env);
  space.write('home/.kinenix/outbox', 'a file in the way');
  assert.is((await space.run()).code, 0);
  assert.equal(hub.select(RUNS), [storedRun(3)]);
});

test.run();
