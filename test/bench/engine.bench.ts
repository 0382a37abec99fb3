import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { flow, loop, show } from '../support/flow-text.ts';
import { KINENIX, runFlow, workspace } from '../support/workspace.ts';
import { compare, report, timeProcess } from './measure.ts';

const STEPS = 100_000;

const flowOf = (times) => flow({ steps: [loop('Each', { times }, show('Double', '${item * 2}'))] });

async function kinenix(steps) {
  const space = workspace({ 'bundle/flow.md': flowOf(steps) });
  const env = { KINENIX_HOME: space.path('home', '.kinenix') };
  const result = await timeProcess(KINENIX, ['run', 'bundle', '--quiet'], { cwd: space.root, env });
  const [stored] = await space.query('SELECT count(*) AS steps FROM step_results');
  assert.is(stored.steps, steps + 1);
  rmSync(space.root, { recursive: true });
  return result;
}

const [sample] = (await runFlow(flowOf(1))).steps;

async function bare() {
  const space = workspace();
  const script = join(import.meta.dirname, 'bare-steps.mjs');
  const args = [script, String(STEPS), JSON.stringify(sample), 'log.jsonl', 'hub.db'];
  const result = await timeProcess(process.execPath, args, { cwd: space.root });
  assert.is(Number(result.stdout), STEPS);
  rmSync(space.root, { recursive: true });
  return result;
}

const usual = await compare({ ours: () => kinenix(STEPS), bare });
const tenfold = await compare({ ours: () => kinenix(STEPS * 10) }, 1);

report({
  work: '100,000 logic steps',
  against: 'a bare loop writing the same lines and rows',
  ours: usual.ours.seconds,
  theirs: usual.bare.seconds,
  goal: 4,
});
report({
  work: '1,000,000 logic steps: peak memory',
  against: '100,000 steps',
  ours: tenfold.ours.megabytes,
  theirs: usual.ours.megabytes,
  unit: 'MB',
  goal: 1.25,
});
