import { explainError } from '../../core/explain-error.ts';
import { selectAll } from '../morning/morning.ts';
import type { Run } from '../morning/runs.ts';
import { amount, number } from '../morning/words.ts';
import { collect, type SqlQuery } from '../query/source.ts';
import { duration, text, time } from './format.ts';
import type { View } from './layout.ts';
import { type Given, html, link, type Markup } from './markup.ts';
import { type Column, note, pager, problemBox, runLink, runStatus, table } from './parts.ts';
import { followsIndex, type ListedRun, runsQuery, STATUSES } from './runs-query.ts';
import type { Sources } from './sources.ts';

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
  const { flow, worker, status, since, until } = search;
  const filters = { flow, worker, status, since, until };
  const { content, isRefused } = await runList(sources, filters, search.after);

  const names = async (sql: string): Promise<string[]> =>
    (await selectAll<{ name: string }>(sources.direct, sql)).map(({ name }) => name);
  const flows = await names('SELECT flow_name AS name FROM v_flows');
  const workers = await names('SELECT worker_id AS name FROM v_workers ORDER BY name');

  const body = html`<header class="heading"><h1>Runs</h1></header>
    <form class="filters" action="runs">
      ${choice('Flow', 'flow', flows, flow)}
      ${choice('Worker', 'worker', workers, worker)}
      ${choice('Status', 'status', STATUSES, status)}
      <label>Since <input name="since" value="${since}" placeholder="7d, or a date"></label>
      <label>Until <input name="until" value="${until}" placeholder="now"></label>
      <button>Filter</button>
      ${Object.values(filters).some(Boolean) && html`<a class="button" href="runs">Clear</a>`}
    </form>
    ${content}`;
  return { title: 'Runs', section: 'runs', body, status: isRefused ? 400 : 200 };
}

/** A slip in a filter is shown under the form, which keeps what was typed. */
async function runList(
  sources: Sources,
  filters: Given,
  after?: string,
): Promise<{ content: Markup; isRefused?: true }> {
  let query: SqlQuery;
  try {
    query = runsQuery({ ...filters, after });
  } catch (thrown) {
    return { content: problemBox(explainError(thrown)), isRefused: true };
  }
  const source = followsIndex(filters) ? sources.direct : sources.guarded;
  const { rows, truncated } = await collect<ListedRun>(source, query);
  const paging = pager(
    `${amount(rows.length, 'run')}${truncated ? ', and there are older ones' : ''}`,
    [
      ['Newest', after !== undefined && link('runs', filters)],
      ['Older', truncated && link('runs', { ...filters, after: rows.at(-1)?.execution_id })],
    ],
  );
  const list = rows.length > 0 ? [table(rows, COLUMNS), paging] : note('No run matches.');
  return { content: html`<div class="panel">${list}</div>` };
}

function choice(label: string, name: string, known: string[], chosen?: string): Markup {
  const values = chosen === undefined || known.includes(chosen) ? known : [chosen, ...known];
  const options = values.map(
    (value) =>
      html`<option value="${value}"${value === chosen && html` selected`}>${text(value)}</option>`,
  );
  return html`<label>${label} <select name="${name}"><option value="">any</option>${options}</select></label>`;
}
