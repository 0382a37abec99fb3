export const HIDDEN = '****';

/** A stretch of text to hide, and what shows in its place. */
export interface Span {
  start: number;
  end: number;
  mask: string;
}

export function spanOf(match: RegExpExecArray, mask: string): Span {
  return { start: match.index, end: match.index + match[0].length, mask };
}

/**
 * The text up to `end`, with each span masked. Spans that overlap become one, under the longest
 * one's mask: replacing them in turn would leave a piece of the second showing.
 */
export function maskSpans(text: string, spans: readonly Span[], end: number): string {
  let masked = '';
  let position = 0;
  for (const span of mergeOverlaps(spans)) {
    if (span.start >= end) break;
    masked += text.slice(position, span.start) + span.mask;
    position = span.end;
  }
  return masked + text.slice(position, end);
}

function mergeOverlaps(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) {
      merged.push({ ...span });
      continue;
    }
    if (span.end - span.start > last.end - last.start) last.mask = span.mask;
    last.end = Math.max(last.end, span.end);
  }
  return merged;
}
