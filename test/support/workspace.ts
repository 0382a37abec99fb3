import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const ROOT = join(import.meta.dirname, '..', '..');
export const KINENIX = join(ROOT, 'bin', 'kinenix');

/** Removes the first newline and the common indentation of a multi-line literal. */
export function dedent(text) {
  const indent = text.match(/^\n( *)/)?.[1];
  if (indent === undefined) return text;
  return text.replaceAll(`\n${indent}`, '\n').slice(1).replace(/ +$/, '');
}

/** A tag for flow text: `${...}` is written `#{...}`, which JavaScript leaves alone. */
export function md(strings, ...values) {
  return dedent(String.raw({ raw: strings }, ...values)).replaceAll('#{', '${');
}

/**
 * A scratch folder with a KINENIX_HOME of its own, in which the built command runs.
 * `files` maps relative paths to text or bytes; the usual bundle is the folder `bundle/`.
 */
export function workspace(files = {}, sharedEnv = {}) {
  const root = mkdtempSync(join(tmpdir(), 'w-'));
  const path = (...parts) => join(root, ...parts);
  const read = (file) => readFileSync(path(file), 'utf8');
  const find = (pattern) => globSync(pattern, { cwd: root }).sort();

  function write(file, content) {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), content);
  }

  /** Starts the command; `ended` resolves to its exit code and output. */
  function start(args, env = {}) {
    const child = spawn(KINENIX, args, {
      cwd: root,
      env: {
        PATH: process.env.PATH,
        TMPDIR: tmpdir(),
        KINENIX_CHROME: process.env.KINENIX_CHROME,
        HOME: path('home'),
        KINENIX_HOME: path('home', '.kinenix'),
        KINENIX_WORKER_ID: 'test-worker',
        ...sharedEnv,
        ...env,
      },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
    return { child, output, ended };
  }

  const kinenix = (args, env = {}) => start(args, env).ended;

  /** The final log of the run that printed this output. */
  function logOf({ stdout }) {
    const runId = stdout.match(/^Run (\S+)/)?.[1];
    const [file] = find(`**/*_${runId}_*.json`);
    return file && JSON.parse(read(file));
  }

  /** Runs `bundle/`, and adds the run's final `log` and its `steps` to the result. */
  async function run(args = [], env = {}) {
    const result = await kinenix(['run', 'bundle', ...args], env);
    const log = logOf(result);
    return { ...result, log, steps: log?.step_results };
  }

  /** The rows of a `hub query`. */
  async function query(...args) {
    const result = await kinenix(['hub', 'query', ...args, '--format', 'json', '--limit', 'all']);
    if (result.code !== 0) throw new Error(`hub query exited ${result.code}: ${result.stderr}`);
    return JSON.parse(result.stdout);
  }

  for (const [file, content] of Object.entries(files)) write(file, content);
  return { root, path, read, find, write, start, kinenix, logOf, run, query };
}

/** Runs one flow.md, with any other `files` of its bundle. `space` is its workspace. */
export async function runFlow(flow, { files = {}, args = [], env = {} } = {}) {
  const space = workspace({ 'bundle/flow.md': flow });
  for (const [file, content] of Object.entries(files)) space.write(join('bundle', file), content);
  return { space, ...(await space.run(args, env)) };
}

/** Polls until `check` gives something truthy, and returns that. */
export async function eventually(check, timeoutMs = 30_000) {
  const deadline = performance.now() + timeoutMs;
  while (performance.now() < deadline) {
    const result = await check();
    if (result) return result;
    await sleep(20);
  }
  throw new Error(`still false after ${timeoutMs} ms: ${check}`);
}
