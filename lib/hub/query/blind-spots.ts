import type { DatabaseSync } from 'node:sqlite';
import type { Problem } from '../../core/errors.ts';
import { counted } from '../../core/words.ts';
import { storedTime } from '../time.ts';
import type { ViewQuery } from './source.ts';
import { timeRange } from './time-filter.ts';

const OVERDUE_FLOWS = `
  SELECT flow_name, last_run_at FROM v_flows
  WHERE overdue_since < :until AND flow_name = coalesce(:flow, flow_name)`;

const LATE_FAILURES = `
  SELECT count(*) AS failures, min(failed_at) AS earliest
  FROM failures INDEXED BY failures_by_arrival
  WHERE received_at >= :since AND received_at < :until AND failed_at < :since
    AND handled != 'ignored'
    AND flow_name = coalesce(:flow, flow_name) AND worker_id = coalesce(:worker, worker_id)`;

const END_OF_TIME = storedTime(Infinity);

/** What went wrong but has no row in this answer to "what failed?". */
export function blindSpots(db: DatabaseSync, query: ViewQuery): Problem[] {
  if (query.view.toLowerCase() !== 'v_failures') return [];
  const { since, until = END_OF_TIME } = timeRange(query);
  if (!since) return [];
  const { flow = null, worker = null } = query;

  const warnings = db
    .prepare(OVERDUE_FLOWS)
    .all({ until, flow })
    .map(({ flow_name, last_run_at }): Problem => {
      const message = `'${flow_name}' is overdue: its last run began ${toMinute(last_run_at)} UTC`;
      return { level: 'warning', message, fix: 'check its schedule, and that its worker is on' };
    });

  const late = db.prepare(LATE_FAILURES).get({ since, until, flow, worker });
  if (late?.failures) {
    const failures = counted(Number(late.failures), 'failure');
    warnings.push({
      level: 'warning',
      message: `not shown: ${failures} that arrived in this period, dated before it`,
      rootCause: 'A worker could not reach the Hub for a while, or its clock was wrong.',
      fix: `ask again with --since ${toMinute(late.earliest).replace(' ', 'T')}Z`,
    });
  }
  return warnings;
}

function toMinute(time: unknown): string {
  return String(time).slice(0, 16);
}
