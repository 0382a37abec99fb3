import { writeFile } from 'node:fs/promises';
import { replaceFile } from '../../core/replace-file.ts';
import type { ValueMap } from '../../core/value.ts';
import { appendLines } from '../files/append.ts';
import { type Encoding, encode, encodingNamed } from '../files/encoding.ts';
import { delimiterNamed } from './csv-dialect.ts';
import { fitToLayout, layoutOf, rememberLayout } from './csv-layout.ts';
import { type Style, textChunks } from './csv-text.ts';
import { type OutgoingTable, outgoingTable } from './outgoing.ts';
import type { WritingArguments } from './parameters.ts';

interface Arguments extends WritingArguments {
  file_path: string;
  delimiter: string;
  encoding: string;
  append: boolean;
  escape_formulas: boolean;
}

export async function writeCsv(args: Arguments, signal: AbortSignal): Promise<ValueMap> {
  const path = args.file_path;
  const table = outgoingTable(args);
  const encoding = encodingNamed(args.encoding);
  const style: Style = {
    delimiter: delimiterNamed(args.delimiter),
    lineEnd: '\r\n',
    escapeFormulas: args.escape_formulas,
  };

  const layout = args.append ? await layoutOf(path, encoding, style.delimiter, signal) : undefined;
  if (layout) {
    const { delimiter, lineEnd } = layout;
    const lines = textChunks(fitToLayout(table, layout, path), { ...style, delimiter, lineEnd });
    appendLines(path, [...lines].join(''), encoding, lineEnd);
    rememberLayout(path, layout);
  } else {
    await replaceFile(path, (draft) =>
      writeFile(draft, fileChunks(table, style, encoding), { signal }),
    );
  }
  const status = args.append ? 'appended' : 'written';
  return { file_path: path, rows_written: table.rows.length, status };
}

function* fileChunks(table: OutgoingTable, style: Style, encoding: Encoding): Generator<Buffer> {
  // A file of no bytes at all is read as a failed export.
  const isEmpty = table.names.length === 0 && table.rows.length === 0;
  yield encode(encoding.mark + (isEmpty ? style.lineEnd : ''), encoding);
  for (const text of textChunks(table, style)) yield encode(text, encoding);
}
