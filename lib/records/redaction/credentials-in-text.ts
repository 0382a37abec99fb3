import { HIDDEN, type Span, spanOf } from './span.ts';

const MAY_HOLD_CREDENTIALS = /[=:]|Bearer /i;

/** As in `name=`, `"First Name": ` and flow.md's `**name:** `. */
const NAME_BEFORE_VALUE =
  /(?:"([^"\n]{1,64})"|(?<![\w-])([\w-]{1,64})(?:\\?"|'|\*\*)?)[ \t]{0,8}[=:](?:\*\*(?= ))?[ \t]*/g;

// The closing quote is optional because the text may be the beginning of a longer one.
const QUOTED_VALUE = /(?<=")(?:\\.|[^"\\])+|(?<=')[^']+/y;
const BARE_VALUE = /(?:(?:Bearer|Basic|Digest|Token) +)?(?:(?!&[\w.%-]{1,64}=|,")\S)+/iy;
const REST_OF_LINE = /[^\r\n]+/y;

const BEARER_TOKEN = /(?<=\bBearer )[\w.~+/=-]+/gi;
const URL_PASSWORD = /(?<=:\/\/[^\s:/]{0,256}:)[^\s/]{1,2000}(?=@)/g;
const PASSWORD_BEFORE_HOST = /(?<=(?<![\w./-])(?!mailto:)[\w.-]{1,64}:)[^\s/:@]{1,256}(?=@\w)/gi;

/** Finds the values in `password=...`, `"token": "..."`, `Bearer ...` and `user:pass@`. */
export function findCredentials(text: string, isHiddenName: (name: string) => boolean): Span[] {
  const spans: Span[] = [];
  if (!MAY_HOLD_CREDENTIALS.test(text)) return spans;

  const patterns = text.includes('@')
    ? [BEARER_TOKEN, URL_PASSWORD, PASSWORD_BEFORE_HOST]
    : [BEARER_TOKEN];
  for (const pattern of patterns) {
    for (const match of text.matchAll(pattern)) spans.push(spanOf(match, HIDDEN));
  }

  let hiddenUpTo = 0;
  for (const match of text.matchAll(NAME_BEFORE_VALUE)) {
    const name = match[1] ?? match[2] ?? '';
    const valueStart = match.index + match[0].length;
    if (valueStart < hiddenUpTo || !isHiddenName(name)) continue;
    const value = valueAt(text, valueStart, name);
    if (!value) continue;
    spans.push(spanOf(value, HIDDEN));
    hiddenUpTo = value.index + value[0].length;
  }
  return spans;
}

function valueAt(text: string, start: number, name: string): RegExpExecArray | null {
  const isQuoted = text[start] === '"' || text[start] === "'";
  const unquoted = /cookie/i.test(name) ? REST_OF_LINE : BARE_VALUE;
  const pattern = isQuoted ? QUOTED_VALUE : unquoted;
  pattern.lastIndex = isQuoted ? start + 1 : start;
  return pattern.exec(text);
}
