import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { wrongUse } from '../core/errors.ts';
import { packagePath } from '../core/package.ts';
import { isFile, isFolder } from '../core/path-kind.ts';
import { didYouMean } from '../core/suggest.ts';
import { starterFiles } from './starter.ts';

const EXAMPLES = packagePath('docs', 'examples');

/** What running an example in place leaves behind. */
const LEFT_BY_RUNS = ['logs', 'output', 'outbox'];

/** Fills a new or empty folder with the starter, or with a copy of one of the examples. */
export function createBundle(folder: string, example: string | undefined): void {
  if (existsSync(folder) && !isUnused(folder)) {
    throw wrongUse(`${folder} already exists and is not an empty folder`, 'name a new folder');
  }
  if (example === undefined) writeStarter(folder);
  else copyExample(example, folder);
}

function isUnused(folder: string): boolean {
  return isFolder(folder) && readdirSync(folder).every((name) => name === '.git');
}

function writeStarter(folder: string): void {
  for (const [file, text] of Object.entries(starterFiles(basename(resolve(folder))))) {
    const path = join(folder, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: file === '.env' ? 0o600 : 0o666 });
  }
}

function copyExample(name: string, folder: string): void {
  const names = readdirSync(EXAMPLES).filter((entry) => isFile(join(EXAMPLES, entry, 'flow.md')));
  if (!names.includes(name)) {
    const fix = didYouMean(name, names) ?? `the examples are ${names.join(', ')}`;
    throw wrongUse(`no example is named '${name}'`, fix);
  }
  const leftOut = LEFT_BY_RUNS.map((entry) => join(EXAMPLES, name, entry));
  cpSync(join(EXAMPLES, name), folder, {
    recursive: true,
    filter: (source) => !leftOut.includes(source),
  });
}
