import { DAY_MS } from '../../core/time.ts';
import { maskReader } from './digit-mask.ts';
import type { Cell } from './grid.ts';

/** Turns a cell's stored number into what it stands for. */
export type NumberReader = (stored: number) => Cell;

const DAY_0_MS = { 1900: Date.UTC(1899, 11, 30), 1904: Date.UTC(1904, 0, 1) };
const YEAR_10000_MS = Date.UTC(10_000, 0, 1);

/** The ids of built-in formats: Western, East Asian, times, East Asian again, and Thai. */
const MOMENT_IDS = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
  [71, 81],
] as const;
const DURATION_IDS = [46, 79];
const TIME_IDS = [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80];

/** Quoted text, escaped and padding characters, and `[Red]` or `[$฿-41E]`. */
const DECORATION = /"[^"]*"|[\\_*].|\[[^\]]*\]|General/gi;

export function numberReader(format: string | number, countsFrom1904: boolean): NumberReader {
  const moment: NumberReader = (days) => momentText(days, countsFrom1904);
  // Under a format that shows no day, 24:00 is a time, not 1 January 1900.
  const time: NumberReader = (days) =>
    days >= 0 && days < 366 ? durationText(days) : moment(days);
  if (typeof format === 'number') {
    if (DURATION_IDS.includes(format)) return durationText;
    if (TIME_IDS.includes(format)) return time;
    return MOMENT_IDS.some(([first, last]) => format >= first && format <= last) ? moment : Number;
  }
  if (/\[(?:h+|m+|s+|ช+)\]/i.test(format)) return durationText;

  const codes = format.replace(DECORATION, '').replace(/s\.0+/i, 's');
  if (/[dmyhsbวดปชนท]/i.test(codes) && !/[0#?]/.test(codes)) {
    return /[hsชท]/i.test(codes) && !/[dybวดป]/i.test(codes) ? time : moment;
  }
  return maskReader(format) ?? Number;
}

/** ISO text with no zone, since a workbook has none. Less than a day is a time of day. */
function momentText(days: number, countsFrom1904: boolean): Cell {
  if (days < 0) return days;
  if (days < 1) return durationText(days);
  // Excel counts a 29 February 1900, which never was.
  const calendarDays = !countsFrom1904 && days < 60 ? days + 1 : days;
  const epochMs = DAY_0_MS[countsFrom1904 ? 1904 : 1900] + calendarDays * DAY_MS;
  return epochMs < YEAR_10000_MS ? isoText(epochMs) : days;
}

export function isoText(epochMs: number): string {
  // toISOString is several times slower.
  const date = new Date(Math.round(epochMs / 1000) * 1000);
  const month = twoDigits(date.getUTCMonth() + 1);
  const day = `${date.getUTCFullYear()}-${month}-${twoDigits(date.getUTCDate())}`;
  const sinceMidnight = date.getTime() / DAY_MS - Math.floor(date.getTime() / DAY_MS);
  return sinceMidnight === 0 ? day : `${day}T${durationText(sinceMidnight)}`;
}

function durationText(days: number): string {
  const seconds = Math.round((Math.abs(days) * DAY_MS) / 1000);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  const text = parts.map(twoDigits).join(':');
  return days < 0 ? `-${text}` : text;
}

function twoDigits(amount: number): string {
  return String(Math.floor(amount)).padStart(2, '0');
}
