import {
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { type Encoding, encode } from './encoding.ts';

/**
 * Adds whole lines to a file, in place. A last line without its line end gets one first, and a
 * write that fails part-way is taken back.
 */
export function appendLines(
  path: string,
  lines: string,
  encoding: Encoding,
  lineEnd: string,
): void {
  const bytes = encode(lines, encoding);
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'a+');
  const { size } = fstatSync(file);
  try {
    let lead = encoding.mark;
    if (size > 0) lead = endsInsideLine(file, size, encoding) ? lineEnd : '';
    writeFileSync(file, Buffer.concat([encode(lead, encoding), bytes]));
  } catch (thrown) {
    ftruncateSync(file, size);
    throw Object.assign(thrown as Error, { path });
  } finally {
    closeSync(file);
  }
}

function endsInsideLine(file: number, size: number, encoding: Encoding): boolean {
  // Four bytes are whole UTF-16 characters, and more than a byte-order mark alone.
  const tail = Buffer.alloc(Math.min(size, 4));
  readSync(file, tail, { position: size - tail.length });
  return /[^\r\n]$/.test(new TextDecoder(encoding.label).decode(tail));
}
