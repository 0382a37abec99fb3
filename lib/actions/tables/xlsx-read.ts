import { streamXlsxRows } from 'hucre/xlsx';
import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import { readBytes } from '../../core/text-file.ts';
import { isBlank, type ValueMap } from '../../core/value.ts';
import type { Member } from '../files/archive.ts';
import { addRow, type Cell, emptyGrid } from './grid.ts';
import { gridToRows } from './grid-to-rows.ts';
import { isoText } from './number-format.ts';
import type { ReadingArguments } from './parameters.ts';
import { chooseSheet, describeWorkbook, notAWorkbook, openWorkbook } from './workbook.ts';
import { readDoubtfulNumbers } from './xlsx-numbers.ts';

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
  // This pass also checks the sheet's size and checksum, which hucre's stream does not.
  const sheetBytes = archive.read(sheet.part as Member);
  const mended = await readDoubtfulNumbers(sheetBytes, workbook, grid.source);

  const bytes = readBytes(path);
  try {
    for await (const { index, values } of streamXlsxRows(bytes, { sheet: sheet.name })) {
      context.signal.throwIfAborted();
      addRow(grid, index + 1, cellsOf(values, mended.get(index)));
    }
  } catch (thrown) {
    throw thrown instanceof KinenixError || context.signal.aborted ? thrown : notAWorkbook(path);
  }
  return gridToRows(grid, args, context);
}

function cellsOf(values: (Cell | Date)[], mended: Cell[] | undefined): Cell[] {
  const cells = values.map(
    (value, position) =>
      mended?.[position] ?? (value instanceof Date ? isoText(value.getTime()) : value),
  );
  // Cells that only carry a style can reach far to the right.
  cells.length = cells.findLastIndex((cell) => !isBlank(cell)) + 1;
  return cells;
}
