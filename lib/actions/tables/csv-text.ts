import { csvCell, escapeFormula } from '../../core/csv.ts';
import { toText, type Value } from '../../core/value.ts';
import type { OutgoingTable } from './outgoing.ts';

export interface Style {
  delimiter: string;
  lineEnd: string;
  escapeFormulas: boolean;
}

const CHUNK_CHARACTERS = 256 * 1024;

/** Most cells need neither quotes nor escaping, which one look can tell. */
const MAY_NEED_CARE = /^[\s=+\-@]|["\r\n]/;

/** Alone on its line and unquoted, such a cell would be skipped or split by whoever reads it. */
const UNCLEAR_ALONE = /^$|^(?!").*[,;\t|]/;

/** The table as CSV, in pieces of whole lines. */
export function* textChunks(table: OutgoingTable, style: Style): Generator<string> {
  let lines = table.names.length > 0 ? [csvLine(table.names, style)] : [];
  let length = 0;
  for (const row of table.rows) {
    const line = csvLine(table.cellsOf(row), style);
    lines.push(line);
    length += line.length;
    if (length < CHUNK_CHARACTERS) continue;
    yield lines.join('');
    lines = [];
    length = 0;
  }
  yield lines.join('');
}

function csvLine(values: Value[], style: Style): string {
  const line = values.map((value) => cellText(toText(value), style)).join(style.delimiter);
  return (values.length === 1 && UNCLEAR_ALONE.test(line) ? `"${line}"` : line) + style.lineEnd;
}

function cellText(text: string, { delimiter, escapeFormulas }: Style): string {
  if (!MAY_NEED_CARE.test(text) && !text.includes(delimiter)) return text;
  return csvCell(escapeFormulas ? escapeFormula(text) : text, delimiter);
}
