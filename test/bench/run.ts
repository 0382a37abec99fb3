// Runs each *.bench.ts beside this file, one at a time, and prints their rows as one table.
import { execFileSync } from 'node:child_process';
import { globSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, machine, tmpdir } from 'node:os';
import { join } from 'node:path';

const wanted = process.argv.slice(2);
const files = globSync('*.bench.ts', { cwd: import.meta.dirname })
  .filter((file) => wanted.length === 0 || wanted.some((part) => file.includes(part)))
  .sort();

const scratch = mkdtempSync(join(tmpdir(), 'kx-'));
process.env.TMPDIR = scratch;
process.env.KINENIX_HOME = join(scratch, 'home');
delete process.env.KINENIX_HUB_URL;

console.log(`${cpus().length} cores, ${machine()}, Node.js ${process.version}\n`);
console.log('| Work | Kinenix | Against | Its figure | Ratio | Goal, at most |');
console.log('| --- | --- | --- | --- | --- | --- |');
try {
  // A process that has grown is slow to start others, which would blur the shortest timings.
  for (const file of files) {
    const args = [...process.execArgv, join(import.meta.dirname, file)];
    execFileSync(process.execPath, args, { stdio: 'inherit' });
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
