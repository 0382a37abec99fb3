import type { ActionContext } from '../../core/action-context.ts';
import { escapeHtml } from '../../core/html.ts';
import type { TextPart } from '../../core/text-parts.ts';
import { isMap, type Value } from '../../core/value.ts';
import { type Mailbox, parseMailboxes } from './addresses.ts';
import { type Attachment, gatherAttachments } from './attachments.ts';

export interface MessageArguments {
  to?: Value[];
  cc?: Value[];
  bcc?: Value[];
  subject?: string;
  body?: string;
  html?: TextPart[];
  attachments?: Value[];
}

export interface Message {
  to: Mailbox[];
  cc: Mailbox[];
  bcc: Mailbox[];
  subject: string;
  text: string | undefined;
  html: string | undefined;
  attachments: Attachment[];
}

export function draftMessage(args: MessageArguments, context: ActionContext): Message {
  const { email } = context.config;
  const { files, leftOut } = gatherAttachments(args.attachments ?? [], context);
  const message: Message = {
    to: parseMailboxes('to', args.to ?? (isMap(email) ? email.to : undefined)),
    cc: parseMailboxes('cc', args.cc),
    bcc: parseMailboxes('bcc', args.bcc),
    subject: (args.subject ?? '').replace(/[\r\n]+/g, ' ').trim(),
    text: args.body,
    html: args.html && joinHtmlParts(args.html),
    attachments: files,
  };

  for (const reason of leftOut) appendNotice(message, `Not attached: ${reason}`);
  if (leftOut.length > 0) context.note({ not_attached: leftOut });
  return message;
}

function joinHtmlParts(parts: readonly TextPart[]): string {
  const [first, second] = parts.filter(({ text, isValue }) => isValue || text.trim() !== '');
  if (first && !second) return first.text;
  return parts.map(({ text, isValue }) => (isValue ? escapeHtml(text) : text)).join('');
}

/** Adds it to each form of the message, since a mail program shows only one. */
function appendNotice(message: Message, notice: string): void {
  if (message.html) message.html += `\n<p>${escapeHtml(notice)}</p>`;
  if (message.text) message.text = `${message.text.trimEnd()}\n\n${notice}`;
  else if (!message.html) message.text = notice;
}
