import { streamXlsxRows } from 'hucre/xlsx';
import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import { readBytes } from '../../core/text-file.ts';
import { isBlank, type ValueMap } from '../../core/value.ts';
import type { Member } from '../files/archive.ts';
import { addRow, type Cell, emptyGrid, type Grid } from './grid.ts';
import { gridToRows } from './grid-to-rows.ts';
import { isoText } from './number-format.ts';
import type { ReadingArguments } from './parameters.ts';
import { chooseSheet, describeWorkbook, notAWorkbook, openWorkbook } from './workbook.ts';
import { rereadNumbers } from './xlsx-numbers.ts';

interface Arguments extends ReadingArguments {
  file_path: string;
  sheet_name: string;
}

export async function readXlsx(args: Arguments, context: ActionContext): Promise<ValueMap[]> {
  const path = args.file_path;
  using archive = await openWorkbook(path, context.signal);
  const workbook = await describeWorkbook(archive);
  const sheet = chooseSheet(workbook, args.sheet_name, path);
  if (workbook.sheets.length > 1) context.note({ sheet_name: sheet.name });

  const grid = emptyGrid(`sheet '${sheet.name}' in ${path}`, 'row');
  await streamRows(path, sheet.name, grid, context.signal);
  const byIndex: Cell[][] = [];
  for (const { number, cells } of grid.rows) byIndex[number - 1] = cells;
  await rereadNumbers(archive.read(sheet.part as Member), byIndex, workbook, grid.source);
  return gridToRows(grid, args, context);
}

async function streamRows(
  path: string,
  sheet: string,
  grid: Grid,
  signal: AbortSignal,
): Promise<void> {
  const bytes = readBytes(path);
  try {
    for await (const { index, values } of streamXlsxRows(bytes, { sheet })) {
      signal.throwIfAborted();
      const cells = values.map((value) => (value instanceof Date ? dateCell(value) : value));
      // Cells that only carry a style can reach far to the right.
      addRow(grid, index + 1, cells.slice(0, cells.findLastIndex((cell) => !isBlank(cell)) + 1));
    }
  } catch (thrown) {
    throw thrown instanceof KinenixError || signal.aborted ? thrown : notAWorkbook(path);
  }
}

/** A number far beyond any date is mended when the numbers are read again. */
function dateCell(date: Date): string {
  return Number.isNaN(date.getTime()) ? '#NUM!' : isoText(date.getTime());
}
