import { join, resolve } from 'node:path';
import { runStatus } from './tally.ts';
import type { RunHeader, RunSummary } from './types.ts';

const MOST_NAME_CHARACTERS = 50;

/** `<root>/<flow>/<date>/<time>_<run_id>.jsonl`, by the worker's local time. */
export function liveLogPath(logRoot: string, header: RunHeader): string {
  const date = header.start_time.slice(0, 10);
  const time = header.start_time.slice(11, 19).replaceAll(':', '');
  return join(flowLogFolder(logRoot, header.flow_name), date, `${time}_${header.run_id}.jsonl`);
}

export function finalLogPath(livePath: string, summary: RunSummary): string {
  return livePath.replace(/\.jsonl$/, `_${runStatus(summary)}.json`);
}

/** Named as the flow is. A name that had to change gets a checksum, so that no two flows share. */
export function flowLogFolder(logRoot: string, flowName: string): string {
  const safe = flowName.replace(/[\p{C}/\\:*?"<>|]|^[.\s-]|[.\s]$/gu, '_');
  const short = Array.from(safe).slice(0, MOST_NAME_CHARACTERS).join('');
  const unchanged = short === flowName && short !== '';
  return resolve(logRoot, unchanged ? short : `${short}_${checksum(flowName)}`);
}

function checksum(text: string): string {
  let sum = 0;
  for (const byte of Buffer.from(text)) sum = (Math.imul(sum, 31) + byte) >>> 0;
  return sum.toString(36);
}
