import { existsSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { wrongUse } from '../core/errors.ts';
import { replaceFile } from '../core/replace-file.ts';
import { BUSY_TIMEOUT_MS, explainDatabaseError, requireDatabase } from './database.ts';

/** Copies one moment of a live database into a single file, whole or not at all. */
export async function backUp(path: string, target: string): Promise<void> {
  requireDatabase(path);
  if (existsSync(target)) {
    throw wrongUse(`${target} already exists`, 'name a new file, or remove that one first');
  }
  try {
    using db = new DatabaseSync(path, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
    await replaceFile(target, async (draft) => {
      writeFileSync(draft, '', { mode: 0o600 });
      db.prepare('VACUUM INTO ?').run(draft);
    });
  } catch (error) {
    throw explainDatabaseError(error, `${path} or ${target}`);
  }
}

export function describeFileSize(path: string): string {
  return `${(statSync(path).size / 1_000_000).toFixed(1)} MB`;
}
