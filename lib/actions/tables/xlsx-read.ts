import { streamXlsxRows } from 'hucre/xlsx';
import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import { readBytes } from '../../core/text-file.ts';
import { isBlank, type ValueMap } from '../../core/value.ts';
import { listed } from '../../core/words.ts';
import type { Member } from '../files/archive.ts';
import { addRow, type Cell, emptyGrid, filledCells, type Grid } from './grid.ts';
import { gridToRows } from './grid-to-rows.ts';
import { isoText } from './number-format.ts';
import type { ReadingArguments } from './parameters.ts';
import {
  checkTextsFit,
  chooseSheet,
  describeWorkbook,
  notAWorkbook,
  openWorkbook,
  visibleTabs,
  type Workbook,
} from './workbook.ts';
import { readDoubtfulNumbers } from './xlsx-numbers.ts';

interface Arguments extends ReadingArguments {
  file_path: string;
  sheet_name: string | undefined;
}

const NOTES_NAME =
  /^\s*(?:read ?me|notes?|instructions?|cover|about|info|contents|คำอธิบาย|คำชี้แจง|หมายเหตุ)\s*$/i;

export async function readXlsx(args: Arguments, context: ActionContext): Promise<ValueMap[]> {
  const path = args.file_path;
  using archive = await openWorkbook(path, context.signal);
  const workbook = await describeWorkbook(archive);
  const sheet = chooseSheet(workbook, args.sheet_name ?? '0', path);
  if (workbook.sheets.length > 1) context.note({ sheet_name: sheet.name });

  const grid = emptyGrid(`sheet '${sheet.name}' in ${path}`, 'row');
  // This pass also checks the sheet's size and checksum, which hucre's stream does not.
  const sheetBytes = archive.read(sheet.part as Member);
  const mended = await readDoubtfulNumbers(sheetBytes, workbook, grid.source);

  await checkTextsFit(archive, workbook);
  const bytes = readBytes(path);
  try {
    for await (const { index, values } of streamXlsxRows(bytes, { sheet: sheet.name })) {
      context.signal.throwIfAborted();
      addRow(grid, index + 1, cellsOf(values, mended.get(index)));
      mended.delete(index);
    }
  } catch (thrown) {
    throw thrown instanceof KinenixError || context.signal.aborted ? thrown : notAWorkbook(path);
  }
  if (args.sheet_name === undefined) refuseCoverSheet(grid, workbook);
  return gridToRows(grid, args, context);
}

/** The first tab is read unasked, unless it is blank or a page of notes in front of the data. */
function refuseCoverSheet(grid: Grid, workbook: Workbook): void {
  const [first = '', ...others] = visibleTabs(workbook).map(({ name }) => name);
  const isBlankSheet = grid.rows.length === 0;
  const isNotes = NOTES_NAME.test(first) && grid.rows.every((row) => filledCells(row).length <= 2);
  if (others.length === 0 || !(isBlankSheet || isNotes)) return;

  const what = isBlankSheet ? 'is blank' : 'looks like notes, not a table';
  throw new KinenixError('AmbiguousSheet', `${grid.source} ${what}`, {
    rootCause: `It is the first tab, and the others are: ${listed(others)}.`,
    fix: "Set 'sheet_name' to the one to read.",
  });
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
