import type { Reporter } from './findings.ts';
import { type Reading, readValue } from './read-value.ts';
import type { Pair } from './scan.ts';

const QUOTE_IT = 'if it belongs to the value, put quotes around it all';
const NOTE_FIX = `write a note as <!-- note -->; ${QUOTE_IT}`;
const LINK_FIX = `write the address alone; ${QUOTE_IT}`;

/** After a value that is plainly complete, or set off by two spaces. `Order # 12` is neither. */
const COMMENT = /^(?:\$\{[^}]*\}|(?=\S*[/@])\S+) # [^\d$]|\s\s# [^\d$]/;
const NOTE_AFTER_QUOTES = /^(?:`[^`]*`|"[^"]*"|'[^']*')\s+(?:#|[-–—] |\([^()]*\)$)/;

/** What editors and chat programs turn an address into. */
const LINK = /^(?:\[[^\]]+\]\((?:https?|mailto):\S+\)|<https?:\S+>)$/;

/** Warns when text, which is taken as typed, seems to hold more than the value. */
export function warnOfDoubtfulValue(
  pair: Pair,
  reading: Reading,
  line: number,
  report: Reporter,
): void {
  if (pair.isBlock || reading === 'condition') return;
  const { value } = pair;
  const hasNote = COMMENT.test(value) || NOTE_AFTER_QUOTES.test(value);
  // Quotes, JSON and a comment that was dropped all leave something other than what was typed.
  if (!(hasNote || LINK.test(value)) || readValue(pair, reading) !== value) return;
  if (hasNote) report.warning(line, 'the note at the end is read as part of the value', NOTE_FIX);
  else report.warning(line, 'the marks of this link are read as part of the value', LINK_FIX);
}
