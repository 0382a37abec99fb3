import type { DatabaseSync } from 'node:sqlite';
import { KinenixError } from '../../core/errors.ts';
import { columnNames } from '../sqlite.ts';

const OPENS_TABLE = new Set<unknown>(['OpenRead', 'ReopenIdx']);

/**
 * The authorizer turns `raw_log` into NULL wherever it is named, but SQLite does not ask it about
 * the columns of a NATURAL or USING join. So the compiled statement is searched for a read as well.
 */
export function refuseRawLogReads(db: DatabaseSync, sql: string): void {
  if (/^\s*EXPLAIN\s/i.test(sql)) return;
  const table = db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'executions'").get();
  const position = columnNames(db, 'executions').indexOf('raw_log');

  const program = db.prepare(`EXPLAIN ${sql}`).all();
  const opened = program.filter((op) => OPENS_TABLE.has(op.opcode) && op.p2 === table?.rootpage);
  const cursors = new Set(opened.map((op) => op.p1));
  if (program.some((op) => op.opcode === 'Column' && cursors.has(op.p1) && op.p2 === position)) {
    throw new KinenixError('QueryRefused', 'raw_log cannot be read here', {
      fix: "Name the columns that you need, or ask on the Hub's machine.",
    });
  }
}
