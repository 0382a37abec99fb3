import { readFileSync } from 'node:fs';
import { KinenixError } from '../core/errors.ts';

const FORMAT_VERSION = 1;

export function savedFileText(fields: Record<string, string>): string {
  return `${JSON.stringify({ v: FORMAT_VERSION, ...fields }, null, 2)}\n`;
}

/** The named texts of a small JSON file that Kinenix saved; undefined when there is no file. */
export function readSavedFile<Key extends string>(
  path: string,
  keys: readonly Key[],
  fix: string,
): Record<Key, string> | undefined {
  try {
    const fields = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (keys.every((key) => typeof fields?.[key] === 'string' && fields[key] !== '')) return fields;
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    // The parser's own message would quote the file, and so its secret.
    if (!(thrown instanceof SyntaxError)) throw thrown;
  }
  throw new KinenixError('DamagedSettings', `${path} is damaged`, {
    rootCause: `It should be a JSON object with the texts ${keys.join(', ')}.`,
    fix,
  });
}
