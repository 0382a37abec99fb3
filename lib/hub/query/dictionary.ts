import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../core/package.ts';
import { columnNames } from '../sqlite.ts';
import { isUserView, readUserViewFile, userViewsFolder } from '../user-views.ts';
import { findRelation, type Reader } from './reader.ts';
import type { Description } from './source.ts';

const RELATION_HEADING = /^## `(\w+)`$/m;
const COLUMN_ROW = /^\|\s*`?([\w.]+)`?\s*\|([^|]*)\|(?:([^|]*)\|)?/;

/** docs/hub_data.md: each view and table that it documents, in its order. */
export function readDictionary(): Description[] {
  const page = readFileSync(packagePath('docs', 'hub_data.md'), 'utf8');
  return page.split(/^(?=## )/m).flatMap((section) => {
    const name = RELATION_HEADING.exec(section)?.[1];
    return name ? [parseSection(name, section)] : [];
  });
}

/** Prose, and a table of name, meaning and example. */
function parseSection(name: string, markdown: string): Description {
  const lines = markdown.split(/\r?\n/);
  const prose = lines.filter((line) => !/^(\||#+ )/.test(line));
  const columns = lines.flatMap((line, index) => {
    const [, column, meaning = '', example = ''] = COLUMN_ROW.exec(line) ?? [];
    const isHeader = /^\|[\s:]*-/.test(lines[index + 1] ?? '');
    if (!column || isHeader) return [];
    return [{ name: column, meaning: meaning.trim(), example: example.trim().replaceAll('`', '') }];
  });
  return {
    name,
    about: prose
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
    columns,
  };
}

function documentation(name: string): Description | undefined {
  if (!isUserView(name)) return readDictionary().find((entry) => entry.name === name);
  const file = `${name}.md`;
  if (!existsSync(join(userViewsFolder(), file))) return undefined;
  try {
    return parseSection(name, readUserViewFile(file));
  } catch (error) {
    return { name, about: `${file} cannot be read: ${(error as Error).message}`, columns: [] };
  }
}

/** The columns that the database really has, with what the documentation says of each. */
export function describeRelation(reader: Reader, givenName: string): Description {
  const name = findRelation(reader, givenName);
  const { about = '', columns: notes = [] } = documentation(name) ?? {};
  const columns = columnNames(reader.db, name).flatMap((column) => [
    notes.find((note) => note.name === column) ?? { name: column, meaning: '', example: '' },
    ...notes.filter((note) => note.name.startsWith(`${column}.`)),
  ]);
  return { name, about, columns };
}
