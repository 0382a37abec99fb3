import { replaceIn } from './long-text.ts';

/** `&` comes first, since the others bring more of it. */
const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** Keeps text as text, between tags and inside a quoted attribute. */
export function escapeHtml(text: string): string {
  if (!/[&<>"']/.test(text)) return text;
  return Object.entries(ENTITIES).reduce(
    (escaped, [mark, entity]) => replaceIn(escaped, mark, entity),
    text,
  );
}
