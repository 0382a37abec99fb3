import { cached } from '../../core/cached.ts';
import {
  addDays,
  BUDDHIST_ERA_YEARS,
  dayOfYear,
  MINUTE_MS,
  MONTHS,
  type Moment,
  monthOf,
  offsetOf,
  WEEKDAYS,
  weekdayOf,
  yearOf,
} from './calendar.ts';
import { splitPattern } from './pattern.ts';

type Writer = (moment: Moment, padded: boolean) => string;

const WRITERS: Record<string, Writer> = {
  Y: number(yearOf, 4),
  y: number((wall) => yearOf(wall) % 100),
  EY: number((wall) => yearOf(wall) + BUDDHIST_ERA_YEARS, 4),
  Ey: number((wall) => (yearOf(wall) + BUDDHIST_ERA_YEARS) % 100),
  m: number(monthOf),
  B: name(MONTHS, monthOf),
  b: name(MONTHS, monthOf, 3),
  d: number((wall) => wall.getUTCDate()),
  e: number((wall) => wall.getUTCDate(), 2, ' '),
  j: number(dayOfYear, 3),
  A: name(WEEKDAYS, weekdayOf),
  a: name(WEEKDAYS, weekdayOf, 3),
  u: number(weekdayOf, 1),
  w: number((wall) => wall.getUTCDay(), 1),
  U: number((wall) => Math.ceil((dayOfYear(wall) - wall.getUTCDay()) / 7)),
  W: number((wall) => Math.ceil((dayOfYear(wall) - weekdayOf(wall) + 1) / 7)),
  V: number((wall) => Math.ceil(dayOfYear(thursdayOf(wall)) / 7)),
  G: number((wall) => yearOf(thursdayOf(wall)), 4),
  H: number((wall) => wall.getUTCHours()),
  I: number((wall) => wall.getUTCHours() % 12 || 12),
  p: ({ wall }) => (wall.getUTCHours() < 12 ? 'AM' : 'PM'),
  M: number((wall) => wall.getUTCMinutes()),
  S: number((wall) => wall.getUTCSeconds()),
  f: number((wall) => wall.getUTCMilliseconds() * 1000, 6),
  z: (moment) => writeOffset(moment, ''),
  ':z': (moment) => writeOffset(moment, ':'),
  s: (moment) => String(Math.floor((moment.wall.getTime() - offsetOf(moment) * MINUTE_MS) / 1000)),
};

const tokensOf = cached((format) => splitPattern(format, 'format', Object.keys(WRITERS)));

export function formatMoment(moment: Moment, format: string): string {
  return tokensOf(format)
    .map((token) => ('text' in token ? token.text : WRITERS[token.code]?.(moment, token.padded)))
    .join('');
}

function number(read: (wall: Date) => number, width = 2, filler = '0'): Writer {
  return ({ wall }, padded) => String(read(wall)).padStart(padded ? width : 0, filler);
}

function name(names: readonly string[], read: (wall: Date) => number, letters?: number): Writer {
  return ({ wall }) => names[read(wall) - 1]?.slice(0, letters) ?? '';
}

/** An ISO week belongs to the year that its Thursday is in. */
function thursdayOf(wall: Date): Date {
  return addDays(wall, 4 - weekdayOf(wall));
}

function writeOffset(moment: Moment, separator: string): string {
  const offset = offsetOf(moment);
  const digits = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60];
  const text = digits.map((part) => String(part).padStart(2, '0')).join(separator);
  return `${offset < 0 ? '-' : '+'}${text}`;
}
