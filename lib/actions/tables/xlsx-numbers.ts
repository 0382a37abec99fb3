import { parseCellRef } from 'hucre/xlsx';
import { KinenixError } from '../../core/errors.ts';
import { inMebibytes, LIMITS, limitExceeded } from '../../core/limits.ts';
import { checkMemory } from '../../core/memory.ts';
import { type Cell, checkSize, SAMPLE_ROWS } from './grid.ts';
import { numberReader } from './number-format.ts';
import { notAWorkbook, type Workbook } from './workbook.ts';

const PLACE = /\sr=["'](\w+)/;
const STYLE = /\ss=["'](\d+)/;
const STORED = /<(?:\w+:)?v>([^<]+)/;
const FORMULA = /<(?:\w+:)?f\b/;
const LONG_INTEGER = /^-?\d{16,}$/;
const ALWAYS_FITTING_CELLS = 100_000;
const MAY_PASS_FOR_DATE = /[dmyhs/]/i;

/**
 * The number cells that hucre may misread, as sparse rows by index. Its stream hides a cell's format
 * and formula: it takes Thai dates for numbers and some currencies for dates, drops the zeros of
 * 00230, rounds long ids, and leaves a formula blank that has no stored value.
 */
export async function readDoubtfulNumbers(
  sheetBytes: AsyncIterable<Buffer>,
  workbook: Workbook,
  source: string,
): Promise<Map<number, Cell[]>> {
  const rows = new Map<number, Cell[]>();
  let cellCount = 0;
  const readers = workbook.formats.map((format) => numberReader(format, workbook.countsFrom1904));
  const doubtfulStyles = workbook.formats.flatMap((format, style) =>
    MAY_PASS_FOR_DATE.test(String(format)) || readers[style] !== Number ? style : [],
  );
  const doubtfulCell = cellPattern(doubtfulStyles);

  for await (const xml of wholeRows(sheetBytes, source)) {
    for (const [, attributes = '', content = ''] of xml.matchAll(doubtfulCell)) {
      const place = PLACE.exec(attributes)?.[1];
      const stored = STORED.exec(content)?.[1];
      if (!stored && FORMULA.test(content)) throw neverCalculated(place, source);
      if (!place || !stored || Number.isNaN(Number(stored))) continue;

      const read = readers[Number(STYLE.exec(attributes)?.[1] ?? 0)] ?? Number;
      const { row, col } = parseCellRef(place);
      const cells = rows.get(row) ?? [];
      cells[col] = LONG_INTEGER.test(stored) ? stored : read(Number(stored));
      rows.set(row, cells);
      cellCount++;
    }
    checkSize(source, rows.size - SAMPLE_ROWS, cellCount);
    if (cellCount > ALWAYS_FITTING_CELLS) checkMemory(source);
  }
  return rows;
}

/** Finds the number cells that have one of these styles, a formula, or many digits. */
function cellPattern(styles: number[]): RegExp {
  const prefix = String.raw`(?:\w+:)?`;
  const hasStyle = String.raw`[^>]*\ss=["'](?:${styles.join('|')})["']`;
  const hasNoStyle = String.raw`(?![^>]*\ss=)`;
  const hasContent = String.raw`[^>]*>\s*<${prefix}(?:f\b|v>-?\d{16})`;
  const reasons = [hasStyle, hasContent, ...(styles.includes(0) ? [hasNoStyle] : [])];
  const isNumber = String.raw`(?![^>]*\st=["'][^n])`;
  const cell = String.raw`(\s[^>]*)(?<!/)>(.{0,20000}?)</${prefix}c>`;
  return new RegExp(`<${prefix}c(?=${reasons.join('|')})${isNumber}${cell}`, 'gs');
}

/** The XML in pieces that end between rows. All that is read of it here is ASCII. */
async function* wholeRows(chunks: AsyncIterable<Buffer>, source: string): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of chunks) {
    const text = chunk.toString('latin1');
    const end = text.lastIndexOf('row>');
    if (end >= 0) yield rest + text.slice(0, end);
    rest = end >= 0 ? text.slice(end) : rest + text;
    if (rest.length > LIMITS.textFileBytes) {
      throw limitExceeded(
        `a row of ${source}`,
        inMebibytes(LIMITS.textFileBytes),
        'Split the row.',
      );
    }
  }
  // hucre would give the rows up to the break without a word.
  if (!/worksheet\s*>/.test(rest)) throw notAWorkbook(source);
  yield rest;
}

function neverCalculated(place: string | undefined, source: string): KinenixError {
  const message = `the formula in ${place ?? 'a cell'} of ${source} has no stored value`;
  return new KinenixError('FormulaWithoutValue', message, {
    rootCause: 'The program that wrote the workbook does not calculate formulas.',
    fix: 'Open and save it in Excel or LibreOffice, or have that program write the values.',
  });
}
