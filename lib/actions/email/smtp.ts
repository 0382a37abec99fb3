import { connect } from 'node:net';
import type { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import SMTPConnection, {
  type SMTPConnectionSendInfo,
  type SMTPEnvelope,
} from 'nodemailer/lib/smtp-connection';
import type { Message } from './message.ts';
import type { MailSettings } from './settings.ts';
import { explainSmtpError, recipientsRefused } from './smtp-error.ts';

const ENCODED_WORD_CHARACTERS = 52;
const GREETING_TIMEOUT_MS = 30_000;
/** Servers may scan a large mail for minutes before they answer. */
const SILENCE_TIMEOUT_MS = 300_000;

const HUNG_UP = Object.assign(new Error('connection closed'), { code: 'ECONNRESET' });

/** Resolves once the server has taken the mail for every recipient. */
export async function deliver(
  message: Message,
  settings: MailSettings,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const subject = keepAsText(message.subject);
  const mail = new MailComposer({ ...message, subject, from: settings.from }).compile();
  const { from, to: recipients } = mail.getEnvelope();
  const content = mail.createReadStream();

  let info: SMTPConnectionSendInfo;
  try {
    info = await converse(settings, { from, to: recipients }, content, signal);
  } catch (error) {
    signal.throwIfAborted();
    throw explainSmtpError(error, { settings, recipients, handedOver: content.readableEnded });
  } finally {
    content.destroy();
  }
  if (info.rejectedErrors) throw recipientsRefused(info.rejectedErrors, recipients);
}

/** nodemailer lets a subject that looks encoded through as it is, for mail programs to decode. */
function keepAsText(subject: string): string {
  return subject.includes('=?') ? encodeWord(subject, 'B', ENCODED_WORD_CHARACTERS) : subject;
}

/** nodemailer's transport cannot be stopped in mid-mail, so this drives its connection. */
async function converse(
  { host, port, encryption, login }: MailSettings,
  envelope: SMTPEnvelope,
  content: Readable,
  signal: AbortSignal,
): Promise<SMTPConnectionSendInfo> {
  // With a socket of our own, the host is looked up as by every other program on the machine.
  const socket = connect({ host, port });
  const connection = new SMTPConnection({
    connection: socket,
    host,
    port,
    secure: encryption === 'tls',
    requireTLS: encryption === 'starttls',
    ignoreTLS: encryption === 'none',
    greetingTimeout: GREETING_TIMEOUT_MS,
    socketTimeout: SILENCE_TIMEOUT_MS,
  });

  const { promise, resolve, reject } = Promise.withResolvers<SMTPConnectionSendInfo>();
  const send = (): void => {
    connection.send(envelope, content, (error, info) => (error ? reject(error) : resolve(info)));
  };
  signal.addEventListener('abort', reject);
  connection.on('error', reject);
  // nodemailer can close in mid-login without a word. When it has one, that comes in the same turn.
  connection.on('end', () => setImmediate(reject, HUNG_UP));
  connection.connect((error) => {
    if (error) reject(error);
    else if (!login || !connection.allowsAuth) send();
    else connection.login({ ...login }, (refusal) => (refusal ? reject(refusal) : send()));
  });

  try {
    const info = await promise;
    connection.quit();
    return info;
  } finally {
    signal.removeEventListener('abort', reject);
    connection.close();
    // No step waits for the server's goodbye, and no more of a stopped mail goes out.
    if (signal.aborted) socket.destroy();
    else socket.unref();
  }
}
