import { parseCellRef } from 'hucre/xlsx';
import { KinenixError } from '../../core/errors.ts';
import type { Cell } from './grid.ts';
import { numberReader } from './number-format.ts';
import type { Workbook } from './workbook.ts';

/** A cell with content, whose type is a number's: `n`, or none. */
const NUMBER_CELL =
  /<(?:\w+:)?c(?![^>]*\st=["'][^n])(\s[^>]*)(?<!\/)>(.{0,20000}?)<\/(?:\w+:)?c>/gs;
const PLACE = /\sr=["'](\w+)/;
const STYLE = /\ss=["'](\d+)/;
const STORED = /<(?:\w+:)?v>([^<]+)/;
const FORMULA = /<(?:\w+:)?f\b/;
const LONG_INTEGER = /^-?\d{16,}$/;

/**
 * Reads a sheet's number cells again, into `rows`. hucre's stream hides a cell's format and
 * formula: it takes Thai dates for numbers and some currencies for dates, drops the zeros of 00230,
 * rounds long ids, and leaves a formula blank that has no stored value.
 */
export async function rereadNumbers(
  sheetBytes: AsyncIterable<Buffer>,
  rows: Cell[][],
  workbook: Workbook,
  source: string,
): Promise<void> {
  const readers = workbook.formats.map((format) => numberReader(format, workbook.countsFrom1904));

  for await (const xml of wholeRows(sheetBytes)) {
    for (const [, attributes = '', content = ''] of xml.matchAll(NUMBER_CELL)) {
      const place = PLACE.exec(attributes)?.[1];
      const stored = STORED.exec(content)?.[1];
      if (!stored && FORMULA.test(content)) throw neverCalculated(place, source);
      if (!place || !stored || Number.isNaN(Number(stored))) continue;

      const read = readers[Number(STYLE.exec(attributes)?.[1] ?? 0)] ?? Number;
      const { row, col } = parseCellRef(place);
      const cells = rows[row];
      if (cells) cells[col] = LONG_INTEGER.test(stored) ? stored : read(Number(stored));
    }
  }
}

/** The XML in pieces that end between rows. All that is read of it here is ASCII. */
async function* wholeRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of chunks) {
    const text = chunk.toString('latin1');
    const end = text.lastIndexOf('row>');
    if (end >= 0) yield rest + text.slice(0, end);
    rest = end >= 0 ? text.slice(end) : rest + text;
  }
  yield rest;
}

function neverCalculated(place: string | undefined, source: string): KinenixError {
  const message = `the formula in ${place ?? 'a cell'} of ${source} has no stored value`;
  return new KinenixError('FormulaWithoutValue', message, {
    rootCause: 'The program that wrote the workbook does not calculate formulas.',
    fix: 'Open and save it in Excel or LibreOffice, or have that program write the values.',
  });
}
