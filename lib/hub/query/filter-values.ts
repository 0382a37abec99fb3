import { KinenixError, wrongUse } from '../../core/errors.ts';
import { EXIT } from '../../core/exit-codes.ts';
import { didYouMean } from '../../core/suggest.ts';
import { listed } from '../../core/words.ts';
import { isStoredTime } from '../time.ts';
import { isUserView } from '../user-views.ts';
import type { Reader } from './reader.ts';

const RUN_STATUSES = ['success', 'failed', 'interrupted', 'running', 'lost', 'partial'];
const STEP_STATUSES = ['success', 'failed', 'skipped'];

/** The columns that hold one of a few words, by `view.column` or, in every view, by `column`. */
const WORDS: Record<string, string[]> = {
  'v_runs.status': RUN_STATUSES,
  'executions.status': RUN_STATUSES.filter((status) => status !== 'lost'),
  'v_steps.status': STEP_STATUSES,
  'step_results.status': STEP_STATUSES,
  'v_workers.status': ['online', 'busy', 'silent'],
  run_status: RUN_STATUSES,
  last_status: RUN_STATUSES,
  section: ['steps', 'on_error', 'finally'],
  error_type: ['Technical', 'Business'],
  handled: ['stopped', 'continued', 'next_item', 'fallback', 'ignored'],
};

const TIME_COLUMN = /_at$|^(start_time|end_time|last_heartbeat|overdue_since)$/;

/** The value as the database spells it. One that no row could have is an error. */
export function checkedValue(reader: Reader, view: string, column: string, value: string): string {
  if (column === 'flow_name') requireKnown(reader, 'flow', value);
  if (column === 'worker_id') requireKnown(reader, 'worker', value);
  if (isUserView(view)) return value;
  if (TIME_COLUMN.test(column) && !isStoredTime(value)) {
    const fix = 'give a period with --since and --until, or write SQL';
    throw wrongUse(`${column} is a time to the microsecond, so it never equals '${value}'`, fix);
  }

  const words = WORDS[`${view}.${column}`] ?? WORDS[column];
  if (!words) return value;
  const word = words.find((known) => known.toLowerCase() === value.toLowerCase());
  if (word) return word;
  const fix = didYouMean(value, words) ?? `it is one of ${listed(words)}`;
  throw wrongUse(`${view} has no ${column} '${value}'`, fix);
}

const KNOWN_NAMES = {
  flow: 'SELECT flow_name AS name FROM v_flows',
  worker: 'SELECT id AS name FROM workers',
};
const ANY_RUN_OF = {
  flow: 'SELECT 1 FROM executions WHERE flow_name = ?1',
  worker:
    'SELECT 1 FROM workers WHERE id = ?1 UNION ALL SELECT 1 FROM executions WHERE worker_id = ?1',
};

function requireKnown({ db }: Reader, kind: 'flow' | 'worker', name: string): void {
  if (db.prepare(ANY_RUN_OF[kind]).get(name)) return;
  const known = db
    .prepare(KNOWN_NAMES[kind])
    .all()
    .map((row) => String(row.name));
  throw new KinenixError('NoSuchName', `the Hub knows no ${kind} '${name}'`, {
    fix: didYouMean(name, known) ?? `it knows ${listed(known) || 'none yet'}`,
    exitCode: EXIT.notFound,
  });
}
