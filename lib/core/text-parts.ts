/**
 * A piece of a parameter's text: what the flow's author typed, or what a `${...}` gave.
 * Actions that write text into another syntax need the difference, to keep values as text.
 */
export interface TextPart {
  text: string;
  isValue: boolean;
}

export function joinParts(parts: readonly TextPart[]): string {
  return parts.map((part) => part.text).join('');
}

/** Whether the next text lands in a query parameter's value, as after `?q=`. */
const INSIDE_QUERY_VALUE = /\?(?:[^#]*&)?[^#&=]*=[^#&]*$/;

/** Joins a URL so that `A&B #1`, placed after `?q=`, stays that one parameter's value. */
export function joinUrlParts(parts: readonly TextPart[]): string {
  let url = '';
  for (const { text, isValue } of parts) {
    url += isValue && INSIDE_QUERY_VALUE.test(url) ? encodeURIComponent(text.toWellFormed()) : text;
  }
  return url.trim();
}
