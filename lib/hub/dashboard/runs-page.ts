import { wrongUse } from '../../core/errors.ts';
import { listed } from '../../core/words.ts';
import { selectAll } from '../morning/morning.ts';
import { RUN_COLUMNS, type Run } from '../morning/runs.ts';
import { amount, number } from '../morning/words.ts';
import { type Cell, collect, type SqlQuery } from '../query/source.ts';
import { timeFilterMs } from '../query/time-filter.ts';
import { storedTime } from '../time.ts';
import { duration, text, time } from './format.ts';
import type { View } from './layout.ts';
import { type Given, html, link, type Markup } from './markup.ts';
import { type Column, note, pager, runLink, runStatus, table } from './parts.ts';
import type { Sources } from './sources.ts';

type ListedRun = Run & { failed_step_name: string | null };

/** Left out when it has no value. */
type Condition = [sql: string, value: Cell | undefined];

const PAGE_ROWS = 50;
const WITH_FAILURES = 'with failures';
const STATUSES = [WITH_FAILURES, 'success', 'failed', 'interrupted', 'lost', 'running'];

const COLUMNS: Column<ListedRun>[] = [
  ['Flow', (run) => runLink(run, text(run.flow_name)), 'lead'],
  ['Status', runStatus, 'state'],
  ['Began', (run) => time(run.started_at), 'short'],
  ['Took', (run) => duration(run.duration_seconds), 'number'],
  ['Items done', itemsDone, 'number'],
  ['Worker', (run) => text(run.worker_id)],
  ['Stopped at', (run) => text(run.failed_step_name)],
];

function itemsDone({ items_done, items_total }: Run): string | null {
  return items_total === null ? null : `${number(items_done ?? 0)} of ${number(items_total)}`;
}

export async function runsPage(sources: Sources, search: Given): Promise<View> {
  const { flow, worker, status, since, until, after } = search;
  const filters = { flow, worker, status, since, until };
  // No index leads to a worker's runs, or to those that ended in one way.
  const mayScanAll = (worker ?? status) !== undefined && !isOpen(status);
  const source = mayScanAll ? sources.guarded : sources.direct;
  const { rows, truncated } = await collect<ListedRun>(source, {
    ...runsQuery(search),
    limit: PAGE_ROWS,
  });

  const names = async (sql: string): Promise<string[]> =>
    (await selectAll<{ name: string }>(sources.direct, sql)).map(({ name }) => name);
  const flows = await names('SELECT flow_name AS name FROM v_flows');
  const workers = await names('SELECT worker_id AS name FROM v_workers ORDER BY name');

  const paging = pager(
    `${amount(rows.length, 'run')}${truncated ? ', and there are older ones' : ''}`,
    [
      ['Newest', after !== undefined && link('runs', filters)],
      ['Older', truncated && link('runs', { ...filters, after: rows.at(-1)?.execution_id })],
    ],
  );
  const body = html`<header class="heading"><h1>Runs</h1></header>
    <form class="filters" action="runs">
      ${choice('Flow', 'flow', flows, flow)}
      ${choice('Worker', 'worker', workers, worker)}
      ${choice('Status', 'status', STATUSES, status)}
      <label>Since <input name="since" value="${since}" placeholder="7d, or a date"></label>
      <label>Before <input name="until" value="${until}" placeholder="now"></label>
      <button>Filter</button>
      ${Object.values(filters).some(Boolean) && html`<a class="button" href="runs">Clear</a>`}
    </form>
    <div class="panel">
      ${rows.length > 0 ? [table(rows, COLUMNS), paging] : note('No run matches.')}
    </div>`;
  return { title: 'Runs', section: 'runs', body };
}

/** A page begins after a run, not at a count, so new runs shift nothing and depth costs nothing. */
const AFTER_RUN = `(r.started_at, r.execution_id) < (SELECT start_time, id FROM executions WHERE id = ?)`;

/** A lost run is stored as running, and those have an index. */
const OPEN_RUN = `r.status = ? AND r.execution_id IN (
  SELECT id FROM executions INDEXED BY executions_running WHERE status = 'running'
)`;

function isOpen(status?: string): boolean {
  return status === 'lost' || status === 'running';
}

function statusCondition(status?: string): Condition {
  if (status === WITH_FAILURES) return ['r.failure_count > ?', 0];
  return [isOpen(status) ? OPEN_RUN : 'r.status = ?', status];
}

function runsQuery({ flow, worker, status, since, until, after }: Given): SqlQuery {
  if (status !== undefined && !STATUSES.includes(status)) {
    throw wrongUse(`there is no status '${status}'`, `It is one of ${listed(STATUSES)}.`);
  }
  const conditions: Condition[] = [
    ['r.flow_name = ?', flow],
    ['r.worker_id = ?', worker],
    statusCondition(status),
    ['r.started_at >= ?', since && storedTime(timeFilterMs(since))],
    ['r.started_at < ?', until && storedTime(timeFilterMs(until))],
    [AFTER_RUN, after],
  ];
  const given = conditions.filter(([, value]) => value !== undefined);
  return {
    sql: `SELECT ${RUN_COLUMNS}, r.failed_step_name FROM v_runs AS r
      WHERE ${given.map(([sql]) => sql).join(' AND ') || 'true'}
      ORDER BY r.started_at DESC, r.execution_id DESC LIMIT ${PAGE_ROWS + 1}`,
    parameters: given.map(([, value]) => value ?? null),
  };
}

function choice(label: string, name: string, known: string[], chosen?: string): Markup {
  const values = chosen === undefined || known.includes(chosen) ? known : [chosen, ...known];
  const options = values.map(
    (value) =>
      html`<option value="${value}"${value === chosen && html` selected`}>${text(value)}</option>`,
  );
  return html`<label>${label} <select name="${name}"><option value="">any</option>${options}</select></label>`;
}
