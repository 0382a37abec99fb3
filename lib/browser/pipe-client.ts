import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import Chrome from 'chrome-remote-interface/lib/chrome.js';

const END_OF_MESSAGE = '\0';

/**
 * chrome-remote-interface over Chromium's debugging pipe. The library knows only WebSockets, so
 * this replaces private parts of it: check them whenever its pinned version changes.
 */
export class PipeClient extends Chrome {
  constructor(input: Writable, output: Readable) {
    super({}, new EventEmitter());
    this._ws = {
      send(message, sent) {
        input.write(message + END_OF_MESSAGE);
        sent();
      },
    };

    let unfinished = '';
    output.setEncoding('utf8').on('data', (text: string) => {
      const [first, ...others] = text.split(END_OF_MESSAGE);
      const messages = [unfinished + first, ...others];
      unfinished = messages.pop() ?? '';
      for (const message of messages) this._handleMessage(JSON.parse(message));
    });
    output.on('close', () => this.emit('disconnect'));
    // A broken pipe also closes, and that is reported.
    for (const stream of [input, output]) stream.on('error', () => {});
  }

  /** There is no address to look up and no socket to open. */
  protected override async _start(): Promise<void> {}
}
