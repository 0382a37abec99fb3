import { isBlank } from '../../core/value.ts';
import { type Cell, cellText, type GridRow } from './grid.ts';

/** Sixteen digits or more make an id, which a spreadsheet would round. */
const SHORT_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
const DECIMAL = /^-?(?:0|[1-9]\d{0,14})\.\d+$/;
/** Up to here no digit is lost, and no value is so small that it is written as 1e-7. */
const ALWAYS_EXACT_CHARACTERS = 8;

/** Turns a cell that is not blank into a value of its column's type. */
export type CellReader = (cell: Cell) => Cell;

export function cellReader(body: GridRow[], position: number): CellReader {
  const all = (test: (cell: Cell) => boolean): boolean =>
    body.every(({ cells }) => isBlank(cells[position]) || test(cells[position] as Cell));

  if (all(survivesAsNumber)) return Number;
  return all((cell) => typeof cell === 'boolean') ? Boolean : cellText;
}

/** Whether the number would be written as the cell was, zeros after the decimals aside. */
function survivesAsNumber(cell: Cell): boolean {
  if (typeof cell !== 'string') return typeof cell === 'number';
  const text = cell.trim();
  if (SHORT_INTEGER.test(text)) return true;
  if (!DECIMAL.test(text)) return false;
  if (text.length <= ALWAYS_EXACT_CHARACTERS) return true;

  const number = Number(text);
  if (number === 0) return !/[1-9]/.test(text);
  const written = String(number);
  return text.startsWith(written) && /^\.?0*$/.test(text.slice(written.length));
}
