import type { Section } from '../../records/types.ts';
import { type Query, type QuerySource, rowObject } from '../query/source.ts';
import { wordingOf } from './wording.ts';

/** A row of v_failures. Old workers leave nearly any fact out. */
export interface Failure {
  failure_id: number | null;
  execution_id: string;
  run_id: string | null;
  failed_at: string;
  flow_name: string;
  worker_id: string;
  section: Section | null;
  step_name: string | null;
  action: string | null;
  step_path: string | null;
  subflow: string | null;
  file: string | null;
  line: number | null;
  loop_item: string | null;
  loop_index: number | null;
  loop_of: number | null;
  retries: number | null;
  handled: string;
  error_type: string | null;
  exception: string | null;
  message: string | null;
  root_cause: string | null;
  suggested_fix: string | null;
  screenshot: string | null;
  page_url: string | null;
}

export type FailedItem = Pick<Failure, 'loop_item' | 'loop_index' | 'loop_of'>;
export type FailedRun = Pick<Failure, 'execution_id' | 'run_id' | 'worker_id' | 'failed_at'>;

/** Failures whose messages differ only in the values that they name. */
export interface Wording {
  /** The first item of the latest run. */
  example: Failure;
  count: number;
}

/** The failures of one step of one flow, for one reason. */
export interface Finding {
  /** Of the most common wording. */
  example: Failure;
  count: number;
  /** Whether some failure has another message, cause or fix than the example. */
  varies: boolean;
  /** The most common first. */
  wordings: Wording[];
  /** Each once, in the order of their loop. */
  items: FailedItem[];
  /** The latest first. */
  runs: FailedRun[];
}

export interface Findings {
  /** Those that stopped a run first, then the largest. */
  findings: Finding[];
  /** The step at which each lost run was last heard of. */
  lastSteps: Failure[];
  /** Failures that their flow chose to ignore, which count against nothing. */
  ignoredCount: number;
}

interface Group {
  first: Failure;
  varies: boolean;
  wordings: Map<string, Wording>;
  items: Map<string, FailedItem>;
  runs: Map<string, FailedRun>;
}

/** More fixes than this at one step name their items in some way that `wordingOf` misses. */
const MOST_REASONS_A_STEP = 3;

/** Groups the rows of a query on v_failures: of one run, or newest first. */
export async function findFindings(
  source: Pick<QuerySource, 'query'>,
  query: Query,
): Promise<Findings> {
  const steps = new Map<string, Map<string, Group>>();
  const lastSteps: Failure[] = [];
  let ignoredCount = 0;
  let columns: string[] = [];

  await source.query(
    { ...query, limit: 'all', timeout_seconds: 60 },
    {
      start(head) {
        columns = head.columns;
      },
      rows(batch) {
        for (const cells of batch) {
          const failure = rowObject(columns, cells) as unknown as Failure;
          if (failure.failure_id === null) lastSteps.push(failure);
          else if (failure.handled === 'ignored') ignoredCount++;
          else addFailure(groupFor(steps, failure), failure);
        }
      },
    },
  );
  const groups = [...steps.values()].flatMap((reasons) => [...reasons.values()]);
  const findings = groups
    .map(toFinding)
    .sort((a, b) => Number(stopsRun(b)) - Number(stopsRun(a)) || b.count - a.count);
  return { findings, lastSteps, ignoredCount };
}

export function stopsRun({ example }: Finding): boolean {
  return example.handled === 'stopped';
}

export function countFailures(findings: readonly { count: number }[]): number {
  return findings.reduce((sum, { count }) => sum + count, 0);
}

/** A reason is a kind of error and what mends it: unlike a message, a fix seldom names the item. */
function groupFor(steps: Map<string, Map<string, Group>>, failure: Failure): Group {
  const { flow_name, section, step_path, step_name, file, line, exception, handled } = failure;
  const place = [flow_name, section, step_path, step_name, file, line];
  const step = [...place, failure.error_type, exception, handled].join('\0');
  const reasons = steps.get(step) ?? new Map<string, Group>();
  steps.set(step, reasons);

  const fix = wordingOf(failure.suggested_fix, failure.loop_item);
  const reason = reasons.has(fix) || reasons.size < MOST_REASONS_A_STEP ? fix : '\0other';
  const group = reasons.get(reason) ?? {
    first: failure,
    varies: false,
    wordings: new Map(),
    items: new Map(),
    runs: new Map(),
  };
  reasons.set(reason, group);
  return group;
}

function addFailure(group: Group, failure: Failure): void {
  const { loop_item, loop_index, loop_of, execution_id, run_id, worker_id, failed_at } = failure;
  const key = wordingOf(failure.message, loop_item);
  const wording = group.wordings.get(key) ?? { example: failure, count: 0 };
  wording.count++;
  const { example } = wording;
  const isEarlierItem = (loop_index ?? 0) < (example.loop_index ?? 0);
  if (isEarlierItem && execution_id === example.execution_id) wording.example = failure;
  group.wordings.set(key, wording);
  group.varies ||=
    failure.message !== group.first.message ||
    failure.root_cause !== group.first.root_cause ||
    failure.suggested_fix !== group.first.suggested_fix;

  // The number belongs in the key, since redaction can give many items the same label.
  if (loop_item !== null) {
    group.items.set(`${loop_index} ${loop_item}`, { loop_item, loop_index, loop_of });
  }
  if (!group.runs.has(execution_id)) {
    group.runs.set(execution_id, { execution_id, run_id, worker_id, failed_at });
  }
}

function toFinding(group: Group): Finding {
  const wordings = [...group.wordings.values()].sort((a, b) => b.count - a.count);
  return {
    example: wordings[0]?.example ?? group.first,
    count: countFailures(wordings),
    varies: group.varies,
    wordings,
    items: [...group.items.values()].sort((a, b) => (a.loop_index ?? 0) - (b.loop_index ?? 0)),
    runs: [...group.runs.values()],
  };
}
