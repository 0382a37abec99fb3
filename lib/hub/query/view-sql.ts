import type { SQLInputValue } from 'node:sqlite';
import { KinenixError, wrongUse } from '../../core/errors.ts';
import { EXIT } from '../../core/exit-codes.ts';
import { didYouMean } from '../../core/suggest.ts';
import { listed } from '../../core/words.ts';
import { columnNames, quoteName } from '../sqlite.ts';
import { storedTime } from '../time.ts';
import { isUserView } from '../user-views.ts';
import { findRelation, type Reader } from './reader.ts';
import type { ViewQuery } from './source.ts';
import { timeFilterMs } from './time-filter.ts';

export interface Statement {
  sql: string;
  parameters: SQLInputValue[];
}

const TIME_COLUMNS = ['failed_at', 'started_at', 'start_time', 'last_run_at', 'last_heartbeat'];

/** An option filters by the first of its columns that the view has. */
const OPTION_COLUMNS = {
  since: TIME_COLUMNS,
  until: TIME_COLUMNS,
  flow: ['flow_name'],
  worker: ['worker_id'],
  status: ['status', 'run_status', 'last_status'],
};

/** Orders rows of the same moment. These follow the time in its index, so no sort is needed. */
const ROW_NUMBERS: Record<string, string> = {
  v_failures: 'failure_id',
  v_steps: 'step_result_id',
  failures: 'id',
  step_results: 'id',
};

const RUN_STATUSES = ['success', 'failed', 'interrupted', 'running', 'lost', 'partial'];
const STEP_STATUSES = ['success', 'failed', 'skipped'];
const STATUSES: Record<string, string[]> = {
  v_runs: RUN_STATUSES,
  v_failures: RUN_STATUSES,
  v_flows: RUN_STATUSES,
  executions: RUN_STATUSES.filter((status) => status !== 'lost'),
  v_steps: STEP_STATUSES,
  step_results: STEP_STATUSES,
  v_workers: ['online', 'busy', 'silent'],
};

/** The SELECT for a view query. Whatever would match nothing by mistake is an error instead. */
export function viewStatement(reader: Reader, query: ViewQuery): Statement {
  const view = findRelation(reader, query.view);
  const columns = columnNames(reader.db, view);
  const conditions: Statement[] = [];
  const add = (option: keyof typeof OPTION_COLUMNS, operator: string, value: string): void => {
    const column = columnFor(option, view, columns);
    conditions.push({ sql: `${column} ${operator} ?`, parameters: [value] });
  };

  const { since, until } = timeRange(query);
  if (since) add('since', '>=', since);
  if (until) add('until', '<', until);
  if (query.flow !== undefined) add('flow', '=', query.flow);
  if (query.worker !== undefined) add('worker', '=', query.worker);
  if (query.status !== undefined) add('status', '=', checkedStatus(query.status, view));
  for (const [column, value] of query.filters ?? []) {
    conditions.push(equals(checkedColumn(column, view, columns), value));
  }
  if (query.flow !== undefined) requireKnown(reader, 'flow', query.flow);
  if (query.worker !== undefined) requireKnown(reader, 'worker', query.worker);

  const where = conditions.map((condition) => condition.sql).join(' AND ');
  return {
    sql: `SELECT * FROM ${quoteName(view)} ${where && `WHERE ${where}`} ${orderBy(reader, view, columns)}`,
    parameters: conditions.flatMap((condition) => condition.parameters),
  };
}

export function timeRange(query: ViewQuery): { since?: string; until?: string } {
  const [since, until] = [query.since, query.until].map((text) =>
    text === undefined ? undefined : storedTime(timeFilterMs(text)),
  );
  if (since && until && until <= since) {
    throw wrongUse(
      '--until is not later than --since',
      'a day means its start, so give the next day to --until',
    );
  }
  return { since, until };
}

function columnFor(option: keyof typeof OPTION_COLUMNS, view: string, columns: string[]): string {
  const column = OPTION_COLUMNS[option].find((name) => columns.includes(name));
  if (column) return column;
  throw wrongUse(
    `--${option} does not apply to ${view}`,
    `use --filter COLUMN=VALUE or SQL; its columns are ${listed(columns, 30)}`,
  );
}

function checkedStatus(given: string, view: string): string {
  const known = STATUSES[view];
  if (!known) return given;
  if (known.includes(given.toLowerCase())) return given.toLowerCase();
  const fix = didYouMean(given, known) ?? `it is one of ${listed(known)}`;
  throw wrongUse(`${view} has no status '${given}'`, fix);
}

function checkedColumn(given: string, view: string, columns: string[]): string {
  const column = columns.find((name) => name.toLowerCase() === given.toLowerCase());
  if (column) return quoteName(column);
  const fix = didYouMean(given, columns) ?? `its columns are ${listed(columns, 30)}`;
  throw wrongUse(`${view} has no column '${given}'`, fix);
}

const SWITCHES = new Map([
  ['true', 1n],
  ['false', 0n],
]);

/** A column read out of JSON has no type, so 7 is looked for both as a number and as text. */
function equals(column: string, value: string): Statement {
  if (value === '') return { sql: `coalesce(${column}, '') = ''`, parameters: [] };
  const number = SWITCHES.get(value) ?? exactNumber(value);
  if (number === undefined) return { sql: `${column} = ?`, parameters: [value] };
  return { sql: `${column} IN (?, ?)`, parameters: [value, number] };
}

/** Not for `007`, which would then also match the text `7`. */
function exactNumber(text: string): bigint | number | undefined {
  if (/^(0|-?[1-9]\d{0,17})$/.test(text)) return BigInt(text);
  return String(Number(text)) === text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

const KNOWN_NAMES = {
  flow: 'SELECT flow_name AS name FROM v_flows',
  worker: 'SELECT id AS name FROM workers',
};
const ANY_RUN_OF = {
  flow: 'SELECT 1 FROM executions WHERE flow_name = ?1',
  worker:
    'SELECT 1 FROM workers WHERE id = ?1 UNION ALL SELECT 1 FROM executions WHERE worker_id = ?1',
};

function requireKnown({ db }: Reader, kind: 'flow' | 'worker', name: string): void {
  if (db.prepare(ANY_RUN_OF[kind]).get(name)) return;
  const known = db
    .prepare(KNOWN_NAMES[kind])
    .all()
    .map((row) => String(row.name));
  throw new KinenixError('NoSuchName', `the Hub knows no ${kind} '${name}'`, {
    fix: didYouMean(name, known) ?? `it knows ${listed(known) || 'none yet'}`,
    exitCode: EXIT.notFound,
  });
}

function orderBy({ db }: Reader, view: string, columns: string[]): string {
  const time = TIME_COLUMNS.find((name) => columns.includes(name));
  if (!time) return '';
  if (isUserView(view)) {
    const definition = db.prepare('SELECT sql FROM sqlite_temp_schema WHERE name = ?').get(view);
    if (/\bORDER\s+BY\b/i.test(String(definition?.sql))) return '';
  }
  const rowNumber = ROW_NUMBERS[view];
  return `ORDER BY ${time} DESC${rowNumber ? `, ${rowNumber} DESC` : ''}`;
}
