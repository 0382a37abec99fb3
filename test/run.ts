// Runs each *.test.ts in a process of its own. uvu alone has no time limit, and exits 0 when a
// hook throws or nothing ran, so a file passes only when it reports passed = total > 0.
// A *.check.ts is slow, and runs only when it is named in full.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';

const FILE_TIME_LIMIT_MS = 600_000;

const wanted = process.argv.slice(2);
const queue = globSync('test/**/*.{test,check}.ts', { exclude: ['**/node_modules'] })
  .filter((file) => wanted.includes(file) || (file.endsWith('.test.ts') && isWanted(file)))
  .sort();
const totals = { passed: 0, failed: 0 };

function isWanted(file) {
  return wanted.length === 0 || wanted.some((part) => file.includes(part));
}

async function runFile(file) {
  const scratch = mkdtempSync(join(tmpdir(), 'kx-'));
  const started = performance.now();
  const child = spawn(process.execPath, ['--import', 'tsx', file], {
    env: { ...process.env, NO_COLOR: '1', TMPDIR: scratch, KINENIX_HOME: join(scratch, 'home') },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: FILE_TIME_LIMIT_MS,
    killSignal: 'SIGKILL',
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const [code, signal] = await once(child, 'close');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });

  const count = (label) => Number(output.match(new RegExp(`^ +${label}: +(\\d+)`, 'm'))?.[1] ?? 0);
  const [total, passed] = [count('Total'), count('Passed')];
  const ok = code === 0 && total > 0 && passed === total && count('Skipped') === 0;
  totals.passed += passed;
  if (!ok) totals.failed += Math.max(1, total - passed);

  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${ok ? 'ok  ' : 'FAIL'} ${file} (${passed} of ${total}, ${seconds} s)`);
  if (!ok) console.log(signal ? `${output}\nended by ${signal}` : output);
}

async function work() {
  while (queue.length > 0) await runFile(queue.shift());
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed === 0 && totals.passed > 0 ? 0 : 1;
