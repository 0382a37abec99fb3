import { statSync } from 'node:fs';
import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import type { ValueMap } from '../../core/value.ts';
import { readEncoded } from '../files/encoding.ts';
import { delimiterNamed } from './csv-dialect.ts';
import { parseCsv } from './csv-grid.ts';
import { gridToRows } from './grid-to-rows.ts';
import type { ReadingArguments } from './parameters.ts';

interface Arguments extends ReadingArguments {
  file_path: string;
  delimiter: string | undefined;
  encoding: string;
}

export async function readCsv(args: Arguments, context: ActionContext): Promise<ValueMap[]> {
  const path = args.file_path;
  const delimiter = args.delimiter && delimiterNamed(args.delimiter);
  const text = readEncoded(path, args.encoding);
  if (text === '' && statSync(path).size === 0) {
    throw new KinenixError('EmptyFile', `${path} is empty: it has not even a header`, {
      rootCause: 'The export or the copy that should have filled it failed, or has not finished.',
      fix: 'Make the file again. A table with no rows still has its header.',
    });
  }
  return gridToRows(await parseCsv({ path, text, delimiter }, context.signal), args, context);
}
