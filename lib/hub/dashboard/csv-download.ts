import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { csvLineWriter } from '../query/csv-lines.ts';
import { readQuery } from '../query/read-query.ts';
import type { QuerySource } from '../query/source.ts';

/** Without it, Excel reads Thai text in the machine's own code page. */
const BYTE_ORDER_MARK = '\uFEFF';
/** A browser that takes nothing for this long would hold its place among the queries for ever. */
const STALLED_MS = 120_000;
const WORK_SECONDS = 60;

/** Streams every row. A failure on the way is thrown, and must break the download off. */
export async function downloadCsv(
  source: QuerySource,
  sql: string,
  response: ServerResponse,
  left: AbortSignal,
): Promise<void> {
  async function write(text: string): Promise<void> {
    if (!response.write(text)) await once(response, 'drain', { signal: left });
  }
  const csvLine = csvLineWriter(false);
  response.setTimeout(STALLED_MS, () => response.destroy());
  await source.query(readQuery({ sql, limit: 'all', timeout_seconds: WORK_SECONDS }), {
    start({ columns }) {
      response.writeHead(200, {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': 'attachment; filename="kinenix.csv"',
      });
      return write(BYTE_ORDER_MARK + csvLine(columns));
    },
    rows: (rows) => write(rows.map(csvLine).join('')),
  });
  response.end();
}
