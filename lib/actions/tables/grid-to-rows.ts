import type { ActionContext } from '../../core/action-context.ts';
import { checkMemoryNowAndThen } from '../../core/memory.ts';
import { isBlank, type ValueMap } from '../../core/value.ts';
import { cellReader } from './column-type.ts';
import { nameColumns } from './columns.ts';
import { type Cell, cellText, checkSize, type Grid, type GridRow } from './grid.ts';
import { findHeader, refuseMissingHeader } from './header-row.ts';
import type { ReadingArguments } from './parameters.ts';
import { settleTotalRow } from './total-row.ts';
import { startsWithUnits } from './units-row.ts';

const NO_CELLS: Cell[] = [];

/** The rows that a flow gets, from CSV and xlsx alike. Uses the grid up. */
export function gridToRows(grid: Grid, args: ReadingArguments, context: ActionContext): ValueMap[] {
  if (grid.rows.length === 0) return [];
  const headerIndex = findHeader(grid, args.header_row);
  const header = grid.rows[headerIndex] as GridRow;
  if (headerIndex > 0) context.note({ header_row: header.number });
  const below = grid.rows.slice(headerIndex + 1);
  if (args.header_row === undefined) refuseMissingHeader(grid, header, below[0]);
  if (startsWithUnits(below)) context.note({ units_row: (below.shift() as GridRow).number });
  const body = settleTotalRow(grid, below, args.total_row, context);

  const named = nameColumns(grid, header, body, args);
  checkSize(grid.source, body.length, body.length * named.length);
  const columns = named.map((column) => ({
    ...column,
    read: args.as_text ? cellText : cellReader(body, column.position),
  }));
  const newRow = rowMaker(columns.map((column) => column.name));
  return body.map((source) => {
    const { cells } = source;
    // Letting go of the cells keeps a large table from being held twice.
    source.cells = NO_CELLS;
    // A row with hundreds of columns takes several times the memory of its cells.
    checkMemoryNowAndThen(grid.source);
    const row = newRow();
    for (const { name, position, read } of columns) {
      if (!isBlank(cells[position])) row[name] = read(cells[position] as Cell);
    }
    return row;
  });
}

/** Makes rows of empty cells that own every name, so that `__proto__` is set like any other. */
function rowMaker(names: string[]): () => ValueMap {
  const empty: ValueMap = Object.fromEntries(names.map((name) => [name, null]));
  if (Object.keys(empty).every((name, index) => name === names[index])) return () => ({ ...empty });

  // An object lists keys such as 2024 first; only a proxy can list them in the file's order.
  const inFileOrder: ProxyHandler<ValueMap> = { ownKeys: () => names };
  return () => new Proxy({ ...empty }, inFileOrder);
}
