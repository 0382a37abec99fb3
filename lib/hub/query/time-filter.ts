import { wrongUse } from '../../core/errors.ts';
import { localTimestamp, parseDurationMs } from '../../core/time.ts';
import { parseTimestamp, storedTime } from '../time.ts';
import { CLOCK_TOLERANCE_SECONDS } from '../worker-clock.ts';
import type { ViewQuery } from './source.ts';

const DATE = /^\d{4}-\d\d-\d\d/;
const TIME_OF_DAY = /^\d\d?:\d\d(?::\d\d)?$/;

/** A query's period, as stored times. One that can hold nothing is an error. */
export function timeRange(query: ViewQuery): { since?: string; until?: string } {
  const [since, until] = [query.since, query.until].map((text) =>
    text === undefined ? undefined : storedTime(timeFilterMs(text)),
  );
  if (since && since > storedTime(Date.now() + CLOCK_TOLERANCE_SECONDS * 1000)) {
    const fix = `by the Hub's clock it is now ${storedTime().slice(0, 16)} UTC`;
    throw wrongUse(`--since ${query.since} is in the future`, fix);
  }
  if (since && until && until <= since) {
    const fix = 'a day means its start, so give the next day to --until';
    throw wrongUse('--until is not later than --since', fix);
  }
  return { since, until };
}

/** The moment that a `since` or `until` means in this process's time zone. A day is its start. */
export function timeFilterMs(text: string): number {
  // 3M is more likely months than minutes.
  const epochMs = text.includes('M') ? undefined : read(text.trim().toLowerCase());
  if (epochMs !== undefined) return epochMs;
  throw wrongUse(
    `'${text}' is not a time`,
    "write today, yesterday, 30m, 12h, 7d, 2w, 22:00, 2026-10-12 or '2026-10-12 02:00'",
  );
}

function read(text: string): number | undefined {
  if (text === 'today') return onDay(0, '00:00');
  if (text === 'yesterday') return onDay(-1, '00:00');
  if (TIME_OF_DAY.test(text)) {
    const time = text.replace(/^\d:/, '0$&');
    const today = onDay(0, time);
    // Asked in the morning, 22:00 means last night.
    return today !== undefined && today > Date.now() ? onDay(-1, time) : today;
  }
  const agoMs = parseDurationMs(text);
  if (agoMs !== undefined) return Math.max(0, Date.now() - agoMs);

  const date = DATE.exec(text)?.[0];
  // Date.parse would take 30 February for a day in March.
  if (!date || !new Date(date).toJSON()?.startsWith(date)) return undefined;
  return parseTimestamp(text === date ? `${date} 00:00` : text)?.epochMs;
}

function onDay(daysFromToday: number, time: string): number | undefined {
  const day = new Date();
  day.setDate(day.getDate() + daysFromToday);
  return parseTimestamp(`${localTimestamp(day.getTime()).slice(0, 10)} ${time}`)?.epochMs;
}
