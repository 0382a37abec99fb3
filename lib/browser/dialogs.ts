import type { Channel } from './channel.ts';

/** A page may raise dialogs without end. */
const MOST_KEPT = 10;

/** Answers every dialog at once, since an open one stops its page, and remembers what it said. */
export class Dialogs {
  /** Whether the last action asked for a yes to confirm and prompt. */
  accepting = false;
  /** Those of the step that is running, or since the last one ended. */
  current: string[] = [];
  /** Those of the web step before. */
  previous: string[] = [];

  listen(channel: Channel): void {
    channel.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt }) => {
      const accept = this.accepting || type === 'alert' || type === 'beforeunload';
      channel.post('Page.handleJavaScriptDialog', { accept, promptText: defaultPrompt });
      if (this.current.length >= MOST_KEPT) return;
      const answered = `${type} ${accept ? 'accepted' : 'dismissed'}`;
      this.current.push(message ? `${answered}: ${message}` : answered);
    });
  }

  endStep(): void {
    this.previous = this.current;
    this.current = [];
  }
}
