import { isUserView } from '../user-views.ts';
import { describeRelation, readDictionary } from './dictionary.ts';
import type { Reader } from './reader.ts';
import { type Catalog, type CatalogEntry, collect, type QuerySource } from './source.ts';

const COUNT_TIMEOUT_SECONDS = 3;

const STEP_COUNT = 'SELECT coalesce(sum(step_count), 0) FROM executions';

/** The same number without visiting each row, of which there may be millions. */
const QUICK_COUNTS: Record<string, string> = {
  v_steps: STEP_COUNT,
  step_results: STEP_COUNT,
  v_runs: 'SELECT count(*) FROM executions',
  v_failures: `
    SELECT (SELECT count(*) FROM failures) + count(*)
    FROM executions AS e INDEXED BY executions_running
    CROSS JOIN v_runs AS r ON r.execution_id = e.id
    WHERE e.status = 'running' AND r.status = 'lost'`,
};

/** The views, the user views and the tables, with their rows not counted yet. */
export function listRelations(reader: Reader): Catalog {
  const documented = readDictionary().map((entry) => entry.name);
  const entry = (name: string, kind: CatalogEntry['kind']): CatalogEntry => {
    const [firstParagraph = ''] = describeRelation(reader, name).about.split('\n\n');
    return { name, kind, rows: null, answers: firstParagraph.replace(/\s+/g, ' ') };
  };
  const entries = [
    ...documented.filter((name) => name.startsWith('v_')).map((name) => entry(name, 'view')),
    ...reader.relations.filter(isUserView).map((name) => entry(name, 'user view')),
    ...documented.filter((name) => !name.startsWith('v_')).map((name) => entry(name, 'table')),
  ];
  return { entries, warnings: reader.warnings };
}

/** A user view is counted alone, so that an endless one costs only its own count. */
export async function countRows(source: QuerySource, entries: CatalogEntry[]): Promise<void> {
  const builtIn = entries.filter((entry) => entry.kind !== 'user view');
  const userViews = entries.filter((entry) => entry.kind === 'user view');

  for (const group of [builtIn, ...userViews.map((entry) => [entry])]) {
    const counts = group.map(
      ({ name }) => `(${QUICK_COUNTS[name] ?? `SELECT count(*) FROM ${name}`}) AS ${name}`,
    );
    const query = { sql: `SELECT ${counts.join(', ')}`, timeout_seconds: COUNT_TIMEOUT_SECONDS };
    const answer = await collect<Record<string, number>>(source, query).catch(() => undefined);
    for (const entry of group) entry.rows = answer?.rows[0]?.[entry.name] ?? null;
  }
}
