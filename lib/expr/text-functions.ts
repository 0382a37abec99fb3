import { escapeHtml } from '../core/html.ts';
import { isMap, toText, type Value } from '../core/value.ts';
import { checkTextLength } from './bounds.ts';
import { compare } from './compare.ts';
import { type BuiltIn, type FunctionCall, wholeNumber, wrongArgument } from './function-call.ts';
import { forcesText } from './node.ts';

const SURROGATE = /[\ud800-\udfff]/;

export const TEXT_FUNCTIONS: Record<string, BuiltIn> = {
  len: { parameters: ['x'], apply: length },
  text: ofText((text) => text),
  trim: ofText((text) => text.trim()),
  lower: ofText((text) => text.toLowerCase()),
  upper: ofText((text) => text.toUpperCase()),
  escape_html: ofText(escapeHtml),
  replace: { parameters: ['x', 'old', 'new'], apply: replace },
  part: { parameters: ['x', 'separator', 'n'], apply: part },
  substring: { parameters: ['x', 'start', 'length?'], apply: substring },
  contains: { parameters: ['x', 'wanted'], apply: contains },
};

function ofText(change: (text: string) => string): BuiltIn {
  return { parameters: ['x'], apply: ([value = null]) => change(toText(value)) };
}

/** The text as something to count and slice without cutting an emoji in two. */
function characters(value: Value): string | string[] {
  const text = toText(value);
  return SURROGATE.test(text) ? [...text] : text;
}

function length([value = null]: Value[]): number {
  if (Array.isArray(value)) return value.length;
  return isMap(value) ? Object.keys(value).length : characters(value).length;
}

function replace(values: Value[]): string {
  const [text = '', old = '', replacement = ''] = values.map(toText);
  if (old === '') return text;
  let size = text.length;
  for (let at = text.indexOf(old); at >= 0; at = text.indexOf(old, at + old.length)) {
    size += replacement.length - old.length;
  }
  checkTextLength(size);
  // In a replacement, `$&` and its like are patterns, and `$$` is a dollar sign.
  return text.replaceAll(old, replacement.split('$').join('$$'));
}

function part([value = null, separator = null, n = null]: Value[], call: FunctionCall): Value {
  if (toText(separator) === '') throw wrongArgument(call, 'a separator', separator);
  const pieces = toText(value).split(toText(separator));
  return pieces.at(wholeNumber(n, 'n', call)) ?? null;
}

function substring([value = null, start = null, count]: Value[], call: FunctionCall): string {
  const most = count === undefined ? Infinity : wholeNumber(count, 'length', call);
  if (most < 0) throw wrongArgument(call, 'a length of 0 or more', most);
  const rest = characters(value).slice(wholeNumber(start, 'start', call));
  const kept = rest.slice(0, most);
  return typeof kept === 'string' ? kept : kept.join('');
}

function contains([whole = null, wanted = null]: Value[], call: FunctionCall): boolean {
  return compare(whole, 'contains', wanted, call.operands.some(forcesText));
}
