import { type Cell, rowObject } from '../../hub/query/source.ts';
import type { Format } from './formats.ts';
import type { Screen } from './screen.ts';
import { tableFormat } from './table.ts';

const MAIN_COLUMNS: Record<string, string> = {
  v_runs: 'started_at flow_name worker_id status failure_count items run_id',
  v_steps: 'started_at flow_name seq step_name status duration_seconds loop_item',
  v_flows: 'flow_name run_count failed_count last_run_at last_status overdue_since',
  v_workers: 'worker_id kinenix_version last_heartbeat status current_task clock_offset_seconds',
};
const BULKY_COLUMNS = ['details', 'raw_log', 'current_step'];

/** A built-in view or table without `--expand`: few enough columns for one line a row. */
export function summaryTable(view: string, columns: string[], screen: Screen): Format {
  const shown =
    MAIN_COLUMNS[view]?.split(' ') ?? columns.filter((column) => !BULKY_COLUMNS.includes(column));
  const table = tableFormat(shown, screen, false);

  function summarize(cells: Cell[]): Cell[] {
    const row = rowObject(columns, cells);
    if (view === 'v_runs') row.items = describeItems(row);
    return shown.map((column) => row[column] ?? null);
  }
  return { ...table, rows: (rows) => table.rows(rows.map(summarize)) };
}

function describeItems({ items_total, items_done, items_failed }: Record<string, Cell>): Cell {
  if (items_total === null) return null;
  return `${items_done}/${items_total}${items_failed ? `, ${items_failed} failed` : ' done'}`;
}
