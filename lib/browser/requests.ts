import type { Channel } from './channel.ts';
import { watchUnreadBodies } from './unread-bodies.ts';

export interface AwaitedResponse {
  urlPart: string;
  /** The requests that match, of those that began after the wait did. */
  requestIds: Set<string>;
  /** What else the page asked for, for the message should none match. */
  otherPaths: Set<string>;
  status?: number;
  error?: string;
}

/** A tab's fetch and XHR requests, from a load or an action until the page has settled. */
export class Requests {
  /** While false, requests are the page's own business, such as polling. */
  watching = true;
  readonly pending = new Map<string, { url: string; frameId: string | undefined }>();
  /** Counts the requests that were watched, so that one that came and went is noticed. */
  begun = 0;
  /** Counts those of them that got an error status, or no answer. */
  failed = 0;
  awaited: AwaitedResponse | undefined;
  readonly #onChange: () => void;

  /** `onChange` hears of the changes that no event brings. */
  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  listen(channel: Channel): void {
    channel.on('Network.requestWillBeSent', ({ requestId, type, request: { url }, frameId }) => {
      const isData = type === 'Fetch' || type === 'XHR';
      if (isData && this.watching) {
        this.pending.set(requestId, { url, frameId });
        this.begun++;
      }
      if (!this.awaited || type === 'Preflight') return;
      if (holdsPart(url, this.awaited.urlPart)) this.awaited.requestIds.add(requestId);
      else if (isData || type === 'Document') this.awaited.otherPaths.add(withoutQuery(url));
    });
    channel.on('Network.responseReceived', ({ requestId, response }) => {
      if (response.status >= 400 && this.pending.has(requestId)) this.failed++;
      if (this.awaited?.requestIds.has(requestId)) this.awaited.status = response.status;
    });
    channel.on('Network.loadingFinished', ({ requestId }) => this.pending.delete(requestId));
    channel.on('Network.loadingFailed', ({ requestId, errorText, canceled }) => {
      if (this.pending.delete(requestId) && !canceled) this.failed++;
      if (!canceled && this.awaited?.requestIds.has(requestId)) this.awaited.error = errorText;
    });
    watchUnreadBodies(channel, (requestId) => {
      this.pending.delete(requestId);
      this.#onChange();
    });
    // The requests of a document that has gone are never reported as ended.
    channel.on('Page.frameNavigated', ({ frame }) => {
      this.#forget(frame.parentId && frame.id);
      if (!frame.parentId) this.watching = true;
    });
    channel.on('Page.frameDetached', ({ frameId }) => this.#forget(frameId));
  }

  stopWatching(): void {
    this.watching = false;
    this.pending.clear();
  }

  /** Those of one frame, or of all. */
  #forget(frameId: string | undefined): void {
    for (const [requestId, request] of this.pending) {
      if (!frameId || request.frameId === frameId) this.pending.delete(requestId);
    }
  }
}

export function holdsPart(url: string, part: string): boolean {
  return url.includes(part) || url.includes(encodeURI(part.toWellFormed()));
}

export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, '');
}
