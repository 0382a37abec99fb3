// A check that cannot fail proves nothing, so each is shown the damage that it looks for.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { selectIn } from '../support/hub.ts';
import { CHECKS, findings } from './checks.ts';
import { DATABASE } from './evidence.ts';
import { Fleet } from './fleet.ts';
import { SECRETS } from './flows.ts';

const fleet = await Fleet.start();
const { hubMachine } = fleet;
const [worker] = fleet.workers;
const victim = await fleet.startRun(worker, {
  bundle: 'plain',
  items: ['R1', 'R2x', 'R3', 'R4'],
  pauseMs: 50,
});
victim.witness.on('item', (number) => number === 3 && victim.kill());
await victim.ended;
await fleet.settle();

const soundDatabase = readFileSync(hubMachine.path(DATABASE));
const sql = (statement) => () => selectIn(hubMachine, statement);
const PROFILE = join(fleet.browserFolder, 'kinenix-browser-1-abcdef');

/** The start of a check's name, the damage, and what the check must then say. */
const DAMAGE = [
  ['every started', sql("DELETE FROM executions WHERE status = 'failed'"), /has 0 records/],
  ['every started', () => worker.write(DATABASE, soundDatabase), /has 2 records/],
  ['every started', sql("UPDATE executions SET run_id = 'x' || run_id"), /never ran/],
  ['steps are', sql('DELETE FROM step_results WHERE seq = 2'), /admits to lacking 0/],
  ['steps are', sql(`UPDATE executions SET details = '{"missing_steps": 1}'`), /had room/],
  ['each run ends', sql("UPDATE executions SET status = 'success'"), /SIGKILL, and reads success/],
  ['each run ends', sql("UPDATE executions SET status = 'running'"), /reads running/],
  ['the recorded work', sql("UPDATE step_results SET status = 'success'"), /R2x as success/],
  ['the recorded work', sql("DELETE FROM failures WHERE handled = 'continued'"), /0 failure rows/],
  ['the recorded work', () => victim.witness.heard.push('R9'), /nothing of R9/],
  ['no duration', sql('UPDATE step_results SET duration_seconds = -1'), /step 1 -1 s/],
  ['no duration', sql('UPDATE executions SET duration_seconds = 3600'), /itself 3600 s/],
  ['each run has', sql("UPDATE step_results SET step_name = 'Other'"), /differs from/],
  ['no run is left', () => worker.write('home/.kinenix/outbox/set-aside/a/run.json', ''), /aside/],
  ['every database', spoilIndex, /hub: .*missing from index/],
  ['no secret', () => worker.write('plain/logs/a', btoa(SECRETS.VAULT_TOKEN)), /logs\/a holds/],
  ['no browser or', strayProcess, /process \d+/],
  ['no browser profile', () => mkdirSync(PROFILE), /kinenix-browser-1/],
];

/** Changes a run's id where it first stands in the file, behind SQLite's back. */
function spoilIndex() {
  const bytes = Buffer.from(soundDatabase);
  bytes.write('9', bytes.indexOf(fleet.runs[0].runId));
  writeFileSync(hubMachine.path(DATABASE), bytes);
}

/** It ends by itself when this test does, and so closes its input. */
async function strayProcess() {
  const child = spawn('cat', { cwd: worker.root, stdio: ['pipe', 'ignore', 'ignore'] });
  await once(child, 'spawn');
  child.unref();
}

const checkNamed = (start) => Object.entries(CHECKS).find(([name]) => name.startsWith(start))[1];

test('every check passes on sound records, and has damage to find below', () => {
  for (const [name, check] of Object.entries(CHECKS)) {
    assert.equal(findings(check, fleet), [], name);
    assert.ok(DAMAGE.some(([start]) => checkNamed(start) === check));
  }
});

for (const [start, damage, expected] of DAMAGE) {
  test(`"${start}" finds ${expected}`, async () => {
    rmSync(worker.path(DATABASE), { force: true });
    writeFileSync(hubMachine.path(DATABASE), soundDatabase);
    assert.equal(findings(checkNamed(start), fleet), []);
    await damage();
    assert.match(findings(checkNamed(start), fleet).join('\n'), expected);
  });
}

test.run();
