import { KinenixError } from '../../core/errors.ts';
import { type Cell, cellText, filledCells, type Grid, type GridRow, placeOf } from './grid.ts';
import type { ReadingArguments } from './parameters.ts';

const TOTAL_LABEL = /^(?:(?:grand )?totals?|sum|(?:ยอด)?รวม(?:ทั้งหมด|ทั้งสิ้น)?)\s*:?$/i;
const ROUNDING = 0.01;

/**
 * The rows of data. A last row of totals would be worked on like any item and counted twice by
 * `sum()`, yet some flows want it, so one that adds up is neither kept nor dropped unasked.
 */
export function settleTotalRow(
  grid: Grid,
  body: GridRow[],
  choice: ReadingArguments['total_row'],
): GridRow[] {
  const last = body.at(-1);
  if (!last || choice === 'keep') return body;
  if (!TOTAL_LABEL.test(cellText(filledCells(last)[0]).trim())) return body;

  const above = body.slice(0, -1);
  if (choice === 'skip') return above;
  if (!last.cells.some((cell, position) => isSumOf(above, position, cell))) return body;
  throw new KinenixError('TotalRow', `${placeOf(grid, last.number)} adds up the rows above it`, {
    rootCause: 'Read as data, it would become one more item, and double every sum.',
    fix: "Set 'total_row' to skip to leave it out, or to keep to read it like the others.",
  });
}

function isSumOf(rows: GridRow[], position: number, total: Cell): boolean {
  const sum = rows.reduce((soFar, { cells }) => soFar + amountOf(cells[position]), 0);
  return sum !== 0 && Math.abs(sum - amountOf(total)) <= ROUNDING;
}

function amountOf(cell: Cell | undefined): number {
  return Number(cellText(cell).replace(/[,\s\p{Sc}]/gu, '')) || 0;
}
