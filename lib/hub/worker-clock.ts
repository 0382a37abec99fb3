import { parseTimestamp, storedTime } from './time.ts';

/** Well above the time that a batch can spend on its way. */
const TOLERANCE_SECONDS = 120;

/** How far the sender's clock is ahead of the Hub's: 0 when they agree, null when unknown. */
export function clockOffsetSeconds(sentAt: string | null, nowMs: number): number | null {
  const sent = parseTimestamp(sentAt);
  if (!sent) return null;
  const seconds = Math.round((sent.epochMs - nowMs) / 1000);
  return Math.abs(seconds) > TOLERANCE_SECONDS ? seconds : 0;
}

/**
 * Makes the function that puts a worker's times on the Hub's clock. A Pi has no battery, so after
 * a power cut it may date last night's failure a week back, where nobody would look for it.
 */
export function timeConverter(
  offsetSeconds: number | null,
  fallback: string,
): (time: string | null) => string {
  const latestMs = offsetSeconds ? Date.now() : Infinity;
  // Fast steps share their millisecond.
  let last = { time: null as string | null, stored: fallback };

  return (time) => {
    if (time === last.time) return last.stored;
    const parsed = parseTimestamp(time);
    if (!parsed) return fallback;
    const epochMs = Math.min(parsed.epochMs - (offsetSeconds ?? 0) * 1000, latestMs);
    last = { time, stored: storedTime(epochMs, parsed.microseconds) };
    return last.stored;
  };
}
