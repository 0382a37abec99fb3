import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import { localTimestamp } from '../../core/time.ts';
import type { ValueMap } from '../../core/value.ts';
import { draftMessage, type Message, type MessageArguments } from './message.ts';
import { resolveSettings, type SettingArguments } from './settings.ts';

type SendArguments = MessageArguments & SettingArguments & { dry_run: boolean };

const NAME_A_RECIPIENT = "Give the step a 'to', or set email.to in the bundle's config.";

export async function sendMail(args: SendArguments, context: ActionContext): Promise<ValueMap> {
  const message = draftMessage(args, context);
  const hasRecipient = message.to.length + message.cc.length + message.bcc.length > 0;

  if (args.dry_run) {
    if (!hasRecipient) context.warn(`a dry-run mail has no recipient. ${NAME_A_RECIPIENT}`);
    context.note({ body: message.text ?? message.html ?? '' });
    return { status: 'simulated', ...describe(message), channel: 'dry_run' };
  }

  const settings = resolveSettings(args, context.env);
  if (settings.login) context.hideSecret(settings.login.pass);
  if (!hasRecipient) {
    throw new KinenixError('NoRecipient', 'the mail has no recipient', {
      fix: NAME_A_RECIPIENT,
      retryable: false,
    });
  }

  const { deliver } = await import('./smtp.ts');
  await deliver(message, settings, context.signal);
  return { status: 'sent', ...describe(message), channel: 'smtp' };
}

function describe({ to, cc, subject, attachments }: Message): ValueMap {
  return {
    to: to.map(({ address }) => address),
    cc: cc.map(({ address }) => address),
    subject,
    attachments: attachments.map(({ filename }) => filename),
    timestamp: localTimestamp(),
  };
}
