import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const BYTECODE_FILE = 'dist/bin/main.bytecode';

const RUN_AND_SAVE = `
  const { script } = require('./dist/bin/start.cjs');
  process.on('exit', () => fs.writeFileSync('${BYTECODE_FILE}', script.createCachedData()));
`;

/**
 * Saves the bytecode of just the functions that a short flow needs, by putting one through the
 * built program. That of the whole program takes longer to load than it saves.
 */
export function saveBytecode(): void {
  const scratch = mkdtempSync(join(tmpdir(), 'kinenix-build-'));
  for (const command of ['init', 'validate', 'run']) {
    spawnSync(process.execPath, ['-e', RUN_AND_SAVE, 'kinenix', command, join(scratch, 'flow')], {
      env: { KINENIX_HOME: join(scratch, 'home') },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  }
  rmSync(scratch, { recursive: true });
}
