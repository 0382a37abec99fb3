import { counted } from '../../core/words.ts';
import { readMarker } from '../../delivery/marker.ts';
import { listEntries } from '../../delivery/outbox.ts';
import type { SourceChoice } from '../../hub/query/choose-source.ts';

/** After a night without the Hub, nothing sends a run until the next one starts. */
export function warnOfUndeliveredRuns({ db, url, warn }: SourceChoice): void {
  if (db !== undefined || url !== undefined) return;
  const ended = listEntries().filter((folder) => readMarker(folder)?.summary);
  if (ended.length === 0) return;
  warn({
    level: 'warning',
    message: `this answer may lack ${counted(ended.length, 'run')} that this machine has not delivered`,
    fix: "run 'kinenix sync', and ask again",
  });
}
