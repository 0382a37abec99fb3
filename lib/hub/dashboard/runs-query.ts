import { wrongUse } from '../../core/errors.ts';
import { listed } from '../../core/words.ts';
import { RUN_COLUMNS, type Run } from '../morning/runs.ts';
import type { Cell, SqlQuery } from '../query/source.ts';
import { timeRange } from '../query/time-filter.ts';
import type { Given } from './markup.ts';

export type ListedRun = Run & { failed_step_name: string | null };

/** Left out when it has no value. */
type Condition = [sql: string, value: Cell | undefined];

const PAGE_ROWS = 50;
const WITH_FAILURES = 'with failures';
const UNSUCCESSFUL = ['failed', 'interrupted', 'lost', 'running'];
export const STATUSES = [WITH_FAILURES, 'success', ...UNSUCCESSFUL];

/** A page begins after a run, not at a count, so new runs shift nothing and depth costs nothing. */
const AFTER_RUN = '(e.start_time, e.id) < (SELECT start_time, id FROM executions WHERE id = ?)';

/** Otherwise SQLite may pass over years of runs before it finds one that matches. */
export function followsIndex({ flow, worker, status }: Given): boolean {
  const filters = [flow, worker, status].filter((filter) => filter !== undefined);
  return filters.length <= 1 && (status === undefined || UNSUCCESSFUL.includes(status));
}

export function runsQuery({ flow, worker, status, after, ...period }: Given): SqlQuery {
  const { since, until } = timeRange({ view: 'v_runs', ...period });
  const conditions: Condition[] = [
    ['e.flow_name = ?', flow],
    ['e.worker_id = ?', worker],
    ...statusConditions(status),
    ['e.start_time >= ?', since],
    ['e.start_time < ?', until],
    [AFTER_RUN, after],
  ];
  const given = conditions.filter(([, value]) => value !== undefined);
  return {
    sql: `SELECT ${RUN_COLUMNS}, r.failed_step_name
      FROM executions AS e CROSS JOIN v_runs AS r ON r.execution_id = e.id
      WHERE ${given.map(([sql]) => sql).join(' AND ') || 'true'}
      ORDER BY e.start_time DESC, e.id DESC LIMIT ${PAGE_ROWS + 1}`,
    parameters: given.map(([, value]) => value ?? null),
    limit: PAGE_ROWS,
  };
}

function statusConditions(status: string | undefined): Condition[] {
  if (status === undefined) return [];
  if (status === WITH_FAILURES) return [['r.failure_count > ?', 0]];
  if (status === 'success') return [['e.status = ?', status]];
  if (!UNSUCCESSFUL.includes(status)) {
    throw wrongUse(`there is no status '${status}'`, `It is one of ${listed(STATUSES)}.`);
  }
  // SQLite takes a partial index only for a query that repeats its condition.
  return [
    ["e.status != 'success' AND e.status = ?", status === 'lost' ? 'running' : status],
    ['r.status = ?', status],
  ];
}
