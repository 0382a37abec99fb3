import { isBlank } from '../../core/value.ts';
import { type Cell, cellText, filledCells, type GridRow, SAMPLE_ROWS } from './grid.ts';

const UNIT_NAMES = [
  String.raw`\p{Sc} % °[CF] THB USD EUR GBP JPY CNY [Bb]aht`,
  '[km]?g [ck]?m[23²³]? mm m?l lbs? tons? kWh?',
  'pcs ea units? m?s sec min hrs? hours? days?',
  String.raw`บาท ชิ้น หน่วย กก\.? ตัน เมตร ลิตร วัน ชม\.?`,
].flatMap((names) => names.split(' '));
const ANY_UNIT = `(?:${UNIT_NAMES.join('|')})`;
const UNIT = new RegExp(`^[([]?${ANY_UNIT}(?:/${ANY_UNIT})?[)\\]]?$`, 'u');

/** What a row of units has under the other columns: a dash, or a hint such as `(dd/mm/yyyy)`. */
const FILLER = /^(?:[-–]|[([]\D+[)\]])$/;

/** Whether the first row under the header holds only units, one of them above numbers. */
export function startsWithUnits(body: GridRow[]): boolean {
  const [first, ...below] = body.slice(0, SAMPLE_ROWS);
  if (!first || first.cells.length < 2) return false;
  if (!filledCells(first).every((cell) => fits(UNIT, cell) || fits(FILLER, cell))) return false;

  return first.cells.some((cell, position) => {
    const values = below.map((row) => row.cells[position]).filter((value) => !isBlank(value));
    const areNumbers = values.length > 0 && values.every((value) => fits(/^-?[\d.,]+$/, value));
    return areNumbers && fits(UNIT, cell);
  });
}

function fits(pattern: RegExp, cell: Cell | undefined): boolean {
  return pattern.test(cellText(cell).trim());
}
