import { readdirSync } from 'node:fs';
import { LIMITS } from '../core/limits.ts';
import { isFolder } from '../core/path-kind.ts';
import { readTextFile } from '../core/text-file.ts';

/** Any file of a bundle: a flow, a config or .env. */
export function readBundleFile(path: string): string {
  return readTextFile(path, { maxBytes: LIMITS.flowFileBytes });
}

export function namesIn(folder: string): string[] {
  return isFolder(folder) ? readdirSync(folder) : [];
}
