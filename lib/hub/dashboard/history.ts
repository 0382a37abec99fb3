import { type Rows, selectAll } from '../morning/morning.ts';
import {
  countRuns,
  describeRuns,
  type Outcome,
  RUN_COUNT_COLUMNS,
  RUN_COUNT_GROUPS,
  type RunCount,
} from '../morning/runs.ts';
import { storedTime } from '../time.ts';
import { dayName, dayStartMs } from './format.ts';

export const HISTORY_DAYS = 14;

export interface Day {
  startMs: number;
  endMs: number;
  counts: RunCount[];
}

/** The colours of the charts, the worst first, with the outcomes that each stands for. */
export const BANDS: { name: Outcome; label: string; outcomes: Outcome[] }[] = [
  { name: 'failed', label: 'failed or lost', outcomes: ['failed', 'interrupted', 'lost'] },
  { name: 'flawed', label: 'with failures', outcomes: ['flawed'] },
  { name: 'clean', label: 'clean', outcomes: ['clean'] },
  { name: 'running', label: 'running', outcomes: ['running'] },
];

export function countBand(counts: RunCount[], band: (typeof BANDS)[number]): number {
  return band.outcomes.reduce((sum, outcome) => sum + countRuns(counts, outcome), 0);
}

export function describeDay({ startMs, counts }: Day): string {
  return `${dayName(startMs)}, ${describeRuns(counts)}`;
}

const DAY_ROWS = Array.from({ length: HISTORY_DAYS }, (_, day) => `(${day}, ?, ?)`);
const RUNS_BY_DAY = `
  WITH days (day, first, next) AS (VALUES ${DAY_ROWS.join(', ')})
  SELECT day, ${RUN_COUNT_COLUMNS}
  FROM days CROSS JOIN v_runs AS r ON r.started_at >= first AND r.started_at < next
  GROUP BY day, ${RUN_COUNT_GROUPS}`;

/** The runs of the last local days, the oldest first. */
export async function readHistory(source: Rows, flow: string | undefined): Promise<Day[]> {
  const days = Array.from({ length: HISTORY_DAYS }, (_, day) => ({
    startMs: dayStartMs(day + 1 - HISTORY_DAYS),
    endMs: dayStartMs(day + 2 - HISTORY_DAYS),
  }));
  const bounds = days.flatMap(({ startMs, endMs }) => [storedTime(startMs), storedTime(endMs)]);
  const counts = await selectAll<RunCount & { day: number }>(source, RUNS_BY_DAY, ...bounds);
  const wanted = counts.filter((count) => flow === undefined || count.flow_name === flow);
  return days.map((day, index) => ({ ...day, counts: wanted.filter((row) => row.day === index) }));
}
