import { joinParts, type TextPart } from '../../core/text-parts.ts';
import { isMap, toText, type Value } from '../../core/value.ts';
import type { ListField } from '../page-api.ts';
import { parseSelector } from './parse.ts';

/** The slash of `//a/@href` belongs to the attribute. */
const ATTRIBUTE = /\/?@([\w:-]+)\s*$/;
const ENDS_IN_BARE_TEXT = /(?:^|>>)\s*text\s*=[^>]*$/;

/** One of web.get_list's fields: `.price`, `a@href`, or `.` for the item itself. */
export function parseField(field: Value): ListField {
  const { parts, attribute } = splitAttribute(partsOf(field));
  const selector = joinParts(parts).trim();
  const isItself = selector === '.' || (selector === '' && attribute !== undefined);
  return { steps: isItself ? [] : parseSelector(parts).steps, attribute };
}

/** Fields that come whole from one `${...}` are plain text, and all of it is syntax. */
function partsOf(field: Value): TextPart[] {
  if (!Array.isArray(field)) return [{ text: toText(field), isValue: false }];
  return field
    .filter(isMap)
    .map((part) => ({ text: toText(part.text ?? ''), isValue: part.isValue === true }));
}

function splitAttribute(parts: TextPart[]): { parts: TextPart[]; attribute?: string } {
  const match = ATTRIBUTE.exec(joinParts(parts));
  if (!match) return { parts };

  const before: TextPart[] = [];
  let room = match.index;
  for (const { text, isValue } of parts) {
    if (text.length <= room) {
      before.push({ text, isValue });
      room -= text.length;
      continue;
    }
    // The @ in the value of `text=${user}` is text like the rest of it.
    if (isValue && ENDS_IN_BARE_TEXT.test(joinParts(before))) return { parts };
    before.push({ text: text.slice(0, room), isValue });
    break;
  }
  return { parts: before, attribute: match[1] };
}
