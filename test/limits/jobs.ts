// A job is a flow's `steps`, the bundle's other `files`, and a template for its `answer`.
import { closeSync, ftruncateSync, mkdirSync, openSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { flow, step } from '../support/flow-text.ts';

const OLD_ANSWER = 'the answer of the night before';

export const set = (name, value) => step('Set', 'logic.set_variable', { name, value });

export const readText = (format) =>
  step('Read', 'file.read_text', { path: 'input', format, output_var: 'data' });

export const repeated = (count, piece) =>
  Array.from({ length: count }, (_, index) => piece(index)).join('');

export const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** A file of zeros in the bundle, which takes no room on the disk. */
export function writeSparse(space, name, bytes) {
  mkdirSync(space.path('bundle'), { recursive: true });
  const file = openSync(space.path('bundle', name), 'w');
  ftruncateSync(file, bytes);
  closeSync(file);
}

async function runJob(space, { steps = [], files = {}, answer = 'done', args = [], env, edit }) {
  const write = (path, content) => step('Write', 'file.write_text', { path, content });
  const text = flow({
    steps: [...steps, write('answer.txt', answer)],
    final: [write('finally.txt', 'ran')],
  });
  const bundle = { ...files, 'flow.md': edit?.(text) ?? text, 'answer.txt': OLD_ANSWER };
  for (const [name, content] of Object.entries(bundle)) space.write(`bundle/${name}`, content);
  const before = space.find('bundle/{*,.*}');
  const result = await space.kinenix(['run', 'bundle', ...args], env);
  const added = space.find('bundle/{*,.*}').filter((path) => !before.includes(path));
  return { ...result, added };
}

export async function expectAnswer(space, job) {
  const { code, output } = await runJob(space, job);
  assert.is(code, 0, output);
  assert.is(space.read('bundle/answer.txt'), String(job.expected ?? 'done'));
  await job.verify?.();
}

/** The run fails with these words and leaves nothing behind. Finally runs, unless `isInvalid`. */
export async function expectRefusal(space, job, words) {
  const { code, output, added } = await runJob(space, job);
  assert.ok(code > 0 && output.includes(words), `exit ${code} without '${words}': ${output}`);
  assert.is(space.read('bundle/answer.txt'), OLD_ANSWER);
  assert.equal(
    added.filter((path) => path !== 'bundle/logs'),
    job.isInvalid ? [] : ['bundle/finally.txt'],
  );
}

/** A case whose job, made for a size, works at the limit and is refused with `words` past it. */
export function jobCase(what, words, jobFor, caps = {}) {
  return {
    what,
    caps,
    atLimit: async (space, size) => expectAnswer(space, await jobFor(size, space)),
    pastLimit: async (space, size) => expectRefusal(space, await jobFor(size, space), words),
  };
}
