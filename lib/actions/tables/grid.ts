import type { KinenixError } from '../../core/errors.ts';
import { LIMITS, limitExceeded } from '../../core/limits.ts';
import { isBlank } from '../../core/value.ts';

export type Cell = string | number | boolean | null;

export interface GridRow {
  /** The line or row where it starts, as an editor or Excel counts. */
  number: number;
  cells: Cell[];
}

/** What a CSV file or a sheet holds, before any row is taken for the header. */
export interface Grid {
  /** The file, or the sheet in it, as messages name it. */
  source: string;
  unit: 'line' | 'row';
  /** Without the blank ones. */
  rows: GridRow[];
}

/** Titles and the header are looked for among this many rows. */
export const SAMPLE_ROWS = 50;

export function addRow(grid: Grid, number: number, cells: Cell[]): void {
  if (cells.every(isBlank)) return;
  if (grid.rows.length > LIMITS.tableRows + SAMPLE_ROWS) throw tooManyRows(grid.source);
  grid.rows.push({ number, cells });
}

export function tooManyRows(what: string): KinenixError {
  return limitExceeded(what, `${LIMITS.tableRows} rows`, 'Split the table into smaller ones.');
}

/** `line 3 of orders.csv`. */
export function placeOf(grid: Grid, number: number): string {
  return `${grid.unit} ${number} of ${grid.source}`;
}

export function filledCells(row: GridRow): Cell[] {
  return row.cells.filter((cell) => !isBlank(cell));
}

/** Booleans are spelled as Excel shows them and saves them to CSV. */
export function cellText(cell: Cell | undefined): string {
  return typeof cell === 'boolean' ? String(cell).toUpperCase() : String(cell ?? '');
}
