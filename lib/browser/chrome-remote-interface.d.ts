// The library's client class as far as pipe-client.ts relies on it, private parts included.
declare module 'chrome-remote-interface/lib/chrome.js' {
  import { EventEmitter } from 'node:events';

  export default class Chrome extends EventEmitter {
    constructor(options: object, notifier: EventEmitter);
    send(method: string, params: object, sessionId?: string): Promise<unknown>;
    protected _ws: { send(message: string, sent: () => void): void };
    protected _start(): Promise<void>;
    protected _handleMessage(message: unknown): void;
  }
}
