// Postcodes, phone and document numbers are often stored as numbers, and only their format, such
// as 00000 or "INV-"0000, has the leading zeros.
import type { Cell } from './grid.ts';

interface Mask {
  /** The largest number that it is used for. */
  most: number;
  prefix: string;
  /** Places for digits, with the signs between them. */
  places: string;
}

/** Starting with # would be a grouping of thousands, and a currency sign makes it an amount. */
const MASK = /^(?<prefix>(?:"[^"\p{Sc}]*"|\\[^\p{Sc}]|\()*)(?<places>0[-0# ()"\\]*[0#])$/u;
const LOCALE = /\[\$-\w+\]/g;
const CONDITION = /^\[<=(\d+)\]/;

/** Gives whole numbers as the format shows them. Undefined when the format is no such mask. */
export function maskReader(format: string): ((stored: number) => Cell) | undefined {
  // Excel's own phone formats have one section for short numbers, and another for the rest.
  const sections = format.replace(LOCALE, '').split(';');
  const masks = sections.flatMap((section) => maskOf(section) ?? []);
  if (!maskOf(sections[0] as string)) return undefined;

  return (number) => {
    const mask = masks.find(({ most }) => number <= most);
    return mask && Number.isSafeInteger(number) && number >= 0 ? shown(number, mask) : number;
  };
}

function maskOf(section: string): Mask | undefined {
  const { prefix = '', places } = MASK.exec(section.replace(CONDITION, ''))?.groups ?? {};
  if (!places) return undefined;
  const unquoted = (text: string): string => text.replace(/["\\]/g, '');
  const most = Number(CONDITION.exec(section)?.[1] ?? Infinity);
  return { most, prefix: unquoted(prefix), places: unquoted(places) };
}

function shown(number: number, { prefix, places }: Mask): string {
  const count = places.replace(/[^0#]/g, '').length;
  const digits = [...String(number).padStart(count, '0')];
  const overflow = digits.splice(0, digits.length - count).join('');
  return prefix + overflow + places.replace(/[0#]/g, () => digits.shift() as string);
}
