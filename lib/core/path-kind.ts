import { type Stats, statSync } from 'node:fs';

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** A path that cannot exist, as one that is too long, is missing. A forbidden one throws. */
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === 'EACCES') throw thrown;
    return undefined;
  }
}
