import { readdirSync, type Stats, statSync } from 'node:fs';
import { LIMITS } from '../core/limits.ts';
import { readTextFile } from '../core/text-file.ts';

/** Any file of a bundle: a flow, a config or .env. */
export function readBundleFile(path: string): string {
  return readTextFile(path, { maxBytes: LIMITS.flowFileBytes });
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

export function namesIn(folder: string): string[] {
  return isFolder(folder) ? readdirSync(folder) : [];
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
