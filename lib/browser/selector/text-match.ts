import { type Fill, SelectorFault } from './chain.ts';
import type { TextMatch } from './types.ts';

export const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/s;
const ALL_QUOTED = new RegExp(`^(?:${QUOTED.source})$`, 's');
const PATTERN = /^\/(.+)\/([a-z]*)$/s;

export function isQuoted(text: string): boolean {
  return ALL_QUOTED.test(text);
}

export function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(.)/gs, '$1');
}

export function partMatch(text: string): TextMatch {
  // An empty cell would otherwise pick the first row of any table.
  if (text.trim() === '') throw new SelectorFault('its text is empty, which everything matches');
  return { kind: 'part', text };
}

export function patternMatch(source: string, flags: string): TextMatch {
  try {
    new RegExp(source, flags);
  } catch (error) {
    throw new SelectorFault((error as Error).message);
  }
  // With these flags a pattern would remember where its last match ended.
  return { kind: 'pattern', source, flags: flags.replace(/[gy]/g, '') };
}

/** Reads `/save/i`; undefined for anything else. */
export function parsePattern(marked: string, fill: Fill): TextMatch | undefined {
  const [, source, flags = ''] = PATTERN.exec(marked) ?? [];
  return source === undefined ? undefined : patternMatch(fill(source, RegExp.escape), flags);
}

/** What follows `text=`. */
export function parseTextMatch(marked: string, fill: Fill): TextMatch {
  if (isQuoted(marked)) return { kind: 'whole', text: fill(unquote(marked)) };
  return parsePattern(marked, fill) ?? partMatch(fill(marked));
}
