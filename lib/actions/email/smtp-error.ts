import type { NodemailerError } from 'nodemailer/lib/errors';
import { KinenixError } from '../../core/errors.ts';
import { explainError } from '../../core/explain-error.ts';
import { explainNetworkError } from '../../core/network-error.ts';
import { counted, listed } from '../../core/words.ts';
import type { MailSettings } from './settings.ts';

interface Attempt {
  settings: MailSettings;
  recipients: readonly string[];
  /** Whether the whole mail had left when the error came. */
  handedOver: boolean;
}

/** A failure is retried only when the mail surely went to nobody, and the refusal may pass. */
export function explainSmtpError(thrown: unknown, attempt: Attempt): KinenixError {
  const error = thrown as NodemailerError;
  const { host, port } = attempt.settings;
  const server = `the mail server ${host}:${port}`;

  if (error.rejectedErrors) return recipientsRefused(error.rejectedErrors, attempt.recipients);
  if (error.responseCode) return refusal(error, server);
  if (attempt.handedOver) {
    return new KinenixError('MailUnconfirmed', `${server} took the mail but never confirmed it`, {
      rootCause: 'The connection ended before its answer, so the mail may have gone out.',
      fix: 'Check whether it arrived before you send it again.',
      retryable: false,
    });
  }

  // nodemailer puts a code of its own in the place of the system's.
  const hungUp = error.code === 'ECONNECTION';
  const cause = Object.assign(error, {
    code: error.originalCode ?? (hungUp ? 'ECONNRESET' : error.code),
  });
  return error.path ? explainError(cause) : explainNetworkError(cause, server);
}

export function recipientsRefused(
  refusals: readonly NodemailerError[],
  recipients: readonly string[],
): KinenixError {
  // Records hide addresses by default, and the position still tells which one it was.
  const names = refusals.map(
    ({ recipient = '' }) =>
      `${recipient} (recipient ${recipients.indexOf(recipient) + 1} of ${recipients.length})`,
  );
  const answers = listed([...new Set(refusals.map(({ response }) => `'${response}'`))]);
  const reached = recipients.length - refusals.length;
  const outcome = reached > 0 ? counted(reached, 'other recipient') : 'nobody';

  return new KinenixError('RecipientRefused', `the mail server refused ${listed(names)}`, {
    rootCause: `It answered ${answers}. The mail went to ${outcome}.`,
    fix:
      reached > 0
        ? 'Correct what was refused and send to that alone, or the others get the mail twice.'
        : 'Check the addresses, and that this login may send to them.',
    retryable: reached === 0 && refusals.some(({ permanent }) => !permanent),
  });
}

function refusal(error: NodemailerError, server: string): KinenixError {
  const rootCause = `It answered '${error.response}'.`;
  const retryable = !error.permanent;
  const explain = (name: string, summary: string, fix: string): KinenixError =>
    new KinenixError(name, `${server} ${summary}`, { rootCause, fix, retryable });

  if (error.command === 'STARTTLS') {
    return explain(
      'TlsError',
      'offers no encryption, so nothing was sent',
      'Use its TLS port (587 or 465), or on a network that you trust set use_tls: false.',
    );
  }
  if (error.code === 'EAUTH' || error.responseCode === 530) {
    return explain(
      'MailLoginFailed',
      error.code === 'EAUTH' ? 'refused the login' : 'takes no mail without a login',
      'Check SMTP_USER and SMTP_PASSWORD, and that use_tls is on; Gmail needs an app password.',
    );
  }
  if (error.command === 'MAIL FROM') {
    return explain(
      'SenderRefused',
      'refused the sender',
      "Set SMTP_FROM, or the step's 'from', to an address that this login may use.",
    );
  }
  return explain(
    'MailRefused',
    'refused the mail',
    retryable
      ? 'The refusal is temporary; max_retries and retry_interval make the step try again.'
      : "Act on the server's answer; the usual reasons are the mail's size and its attachments.",
  );
}
