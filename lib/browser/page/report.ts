import { REPORT_GLOBAL, type Reports } from '../page-api.ts';

type Bound = Record<typeof REPORT_GLOBAL, (json: string) => void>;

/** Reaches Node at once, even if the document is about to go. */
export function report(news: Reports): void {
  (globalThis as unknown as Bound)[REPORT_GLOBAL](JSON.stringify(news));
}
