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
import { decodeText } from '../../core/text-file.ts';
import { ENCODING_FIX, type Encoding, encode } from './encoding.ts';

interface FileStart {
  text: string;
  /** The file goes on, so the text's last line may not be whole. */
  isCutShort: boolean;
  lineEnd: string | undefined;
}

/** How a file is written. Fails when it is in another encoding, which an append would mix. */
export function readStart(path: string, encoding: Encoding, mostBytes: number): FileStart {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(mostBytes);
    const bytes = buffer.subarray(0, readSync(file, buffer));
    const isCutShort = bytes.length === mostBytes;
    const text = decodeText(bytes, path, {
      encoding: encoding.label,
      fix: ENCODING_FIX,
      isCutShort,
    });
    return { text, isCutShort, lineEnd: /\r\n|\n|\r(?!\r)/.exec(text)?.[0] };
  } catch (thrown) {
    // Reading a folder fails without naming it.
    throw Object.assign(thrown as Error, { path });
  } finally {
    closeSync(file);
  }
}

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
