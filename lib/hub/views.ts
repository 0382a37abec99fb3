import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { packagePath } from '../core/package.ts';

/** Where a view is made: in the file, or for one connection only, which needs no write access. */
export type Schema = 'main' | 'temp';

/** The SELECT of each file in views/, by view name. */
function builtInViews(): [name: string, select: string][] {
  return readdirSync(packagePath('views')).map((file) => [
    basename(file, '.sql'),
    readFileSync(packagePath('views', file), 'utf8').trim(),
  ]);
}

export function viewsAreCurrent(db: DatabaseSync): boolean {
  const stored = db.prepare("SELECT sql FROM sqlite_schema WHERE type = 'view'").all();
  const definitions = new Set(stored.map((view) => view.sql));
  return builtInViews().every(([name, select]) =>
    definitions.has(`CREATE VIEW ${name} AS\n${select}`),
  );
}

export function createViews(db: DatabaseSync, schema: Schema): void {
  for (const [name, select] of builtInViews()) {
    db.exec(`DROP VIEW IF EXISTS ${schema}.${name}; CREATE VIEW ${schema}.${name} AS\n${select}`);
  }
}
