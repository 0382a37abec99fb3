import { rmSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { peakMegabytes } from '../bench/measure.ts';
import { childrenOf } from '../hub/query/runaway.ts';
import { workspace } from '../support/workspace.ts';

/** The heap that Node.js allows itself on a machine of 4 GB. */
const SMALL_WORKER = { NODE_OPTIONS: '--max-old-space-size=1900' };
const STACK_TRACE = /^\s+at .*:\d+:\d+|FATAL ERROR|call stack|RangeError|has no rule for/m;
const POLL_MS = 50;

export const MEBIBYTE = 1024 * 1024;

/**
 * Calls `use` with a workspace, and removes it afterwards. A command in it is killed, and fails
 * the test, when it passes `seconds`, or `megabytes` together with its children.
 */
export async function underCaps({ megabytes = 300, seconds = 60 }, use) {
  const space = workspace({}, SMALL_WORKER);
  const breaches = [];

  function start(args, env) {
    const command = space.start(args, env);
    const { child } = command;
    const deadlineMs = performance.now() + seconds * 1000;
    const watch = setInterval(() => {
      const family = [child.pid, ...childrenOf(child.pid)];
      const used = family.reduce((sum, pid) => sum + peakMegabytes(pid), 0);
      if (used > megabytes) breaches.push(`took more than ${megabytes} MB`);
      if (performance.now() > deadlineMs) breaches.push(`took more than ${seconds} s`);
      if (breaches.length > 0) child.kill('SIGKILL');
    }, POLL_MS);
    const ended = command.ended.then((result) => {
      clearInterval(watch);
      const output = result.stdout + result.stderr;
      if (STACK_TRACE.test(output)) breaches.push(`crashed: ${output}`);
      return { ...result, output };
    });
    return { ...command, ended };
  }

  try {
    await use({ ...space, start, kinenix: (args, env) => start(args, env).ended });
  } finally {
    rmSync(space.root, { recursive: true });
    // A breach is the cause of whatever else failed.
    assert.is(breaches.length, 0, `the command ${breaches[0]}`);
  }
}
