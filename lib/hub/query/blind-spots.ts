import type { DatabaseSync } from 'node:sqlite';
import type { Problem } from '../../core/errors.ts';
import { counted } from '../../core/words.ts';
import type { ViewQuery } from './source.ts';
import { timeRange } from './view-sql.ts';

const OVERDUE_FLOWS = `
  SELECT flow_name, last_run_at FROM v_flows
  WHERE overdue_since IS NOT NULL AND flow_name = coalesce(:flow, flow_name)`;

const LATE_RUNS = `
  SELECT count(*) AS runs, min(start_time) AS earliest
  FROM executions INDEXED BY executions_by_arrival
  WHERE created_at >= :since AND end_time < :since AND details ->> 'failure_count' > 0
    AND flow_name = coalesce(:flow, flow_name) AND worker_id = coalesce(:worker, worker_id)`;

/** What went wrong but has no row in this answer to "what failed?". */
export function blindSpots(db: DatabaseSync, query: ViewQuery): Problem[] {
  const { since, until } = timeRange(query);
  if (query.view.toLowerCase() !== 'v_failures' || !since || until) return [];
  const { flow = null, worker = null } = query;

  const warnings = db
    .prepare(OVERDUE_FLOWS)
    .all({ flow })
    .map(({ flow_name, last_run_at }): Problem => {
      const message = `'${flow_name}' is overdue: its last run began ${toMinute(last_run_at)} UTC`;
      return { level: 'warning', message, fix: 'check its schedule, and that its worker is on' };
    });

  const late = db.prepare(LATE_RUNS).get({ since, flow, worker });
  if (late?.runs) {
    const runs = counted(Number(late.runs), 'run');
    warnings.push({
      level: 'warning',
      message: `not shown: ${runs} with failures that arrived in this period, dated before it`,
      rootCause: 'A worker could not reach the Hub for a while, or its clock was wrong.',
      fix: `ask again with --since ${toMinute(late.earliest).replace(' ', 'T')}Z`,
    });
  }
  return warnings;
}

function toMinute(storedTime: unknown): string {
  return String(storedTime).slice(0, 16);
}
