import { localTimestamp } from '../../core/time.ts';

/** One line of the server's log, whatever a client has put into the text. */
export function log(text: string): void {
  console.log(`${localTimestamp()} ${text.replace(/\p{Cc}/gu, ' ')}`);
}
