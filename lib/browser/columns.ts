import { KinenixError } from '../core/errors.ts';
import { didYouMean } from '../core/suggest.ts';
import { isMap, toText, type Value, type ValueMap } from '../core/value.ts';
import { listed } from '../core/words.ts';
import type { Grid } from './page-api.ts';
import { badParameter } from './parameter-errors.ts';

/** From each wanted heading to its key in the result. */
export type Columns = Map<string, string>;

/** Reads `columns`: a list of headings, or a map that renames them. */
export function parseColumns(given: Value | undefined): Columns | undefined {
  if (given === undefined) return undefined;
  const columns: Columns = isMap(given)
    ? new Map(Object.entries(given).map(([from, to]) => [from, toText(to)]))
    : new Map([given].flat().map((name) => [toText(name), toText(name)]));
  const keys = [...columns.values()];
  const repeated = keys.find((key, at) => keys.indexOf(key) < at);
  if (repeated !== undefined) {
    throw badParameter(`'columns' names two columns '${repeated}'`, 'Give each a name of its own.');
  }
  return columns.size > 0 ? columns : undefined;
}

/** No column may overwrite another: a blank heading is `column_3`, and a repeated one `Name_2`. */
export function uniqueHeadings(headers: string[]): string[] {
  const names = new Set<string>();
  for (const [index, header] of headers.entries()) {
    const base = header || `column_${index + 1}`;
    let name = base;
    for (let count = 2; names.has(name); count++) name = `${base}_${count}`;
    names.add(name);
  }
  return [...names];
}

export function toRows({ headers, rows }: Grid, columns: Columns | undefined): ValueMap[] {
  const names = uniqueHeadings(headers);
  const picks = columns
    ? [...columns].map(([heading, key]) => ({
        key,
        at: names.indexOf(requireName(heading, names)),
      }))
    : names.map((key, at) => ({ key, at }));
  return rows.map((cells) =>
    Object.fromEntries(picks.map(({ key, at }) => [key, cells[at] ?? null])),
  );
}

/** The one of `names` that is meant: a page's style may show a heading in another case. */
export function requireName(wanted: string, names: string[]): string {
  const name =
    names.find((each) => each === wanted) ??
    names.find((each) => each.toLowerCase() === wanted.trim().toLowerCase());
  if (name !== undefined) return name;
  throw new KinenixError('ColumnNotFound', `there is no column '${wanted}'`, {
    rootCause: `The columns are: ${listed(names)}.`,
    fix: didYouMean(wanted, names) ?? 'Use one of those names; the site may have renamed it.',
  });
}
