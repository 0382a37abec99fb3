import { readFileSync, statSync } from 'node:fs';
import { KinenixError } from './errors.ts';
import { inMebibytes, limitExceeded } from './limits.ts';

export interface TextFileOptions {
  maxBytes: number;
  /** A label that TextDecoder knows; UTF-8 unless given. */
  encoding?: string;
  /** What to do about bytes that do not decode. */
  fix?: string;
}

/** A file's text, without its BOM. */
export function readTextFile(path: string, options: TextFileOptions): string {
  const { maxBytes, encoding = 'utf-8', fix = 'Save the file as UTF-8.' } = options;
  if (statSync(path).size > maxBytes) {
    throw limitExceeded(path, inMebibytes(maxBytes), 'Split the file into smaller ones.');
  }
  const decoder = new TextDecoder(encoding, { fatal: true });
  const bytes = readFileSync(path);
  try {
    return decoder.decode(bytes);
  } catch {
    throw new KinenixError('WrongEncoding', `${path} is not valid ${decoder.encoding} text`, {
      rootCause: 'The file was saved in another encoding, or is no text file.',
      fix,
    });
  }
}
