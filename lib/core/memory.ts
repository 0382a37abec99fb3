import { KinenixError } from './errors.ts';
import { inMebibytes } from './limits.ts';

const USABLE_SHARE = 0.9;
/** Counted in the heap's limit, but only for new objects. */
const NURSERY_BYTES = 32 * 1024 * 1024;
/** Too short to fill what USABLE_SHARE leaves over. */
const BETWEEN_CHECKS_MS = 50;

let lastCheckedMs: number | undefined;

/**
 * On a small machine data within the limits can fill the heap. Node.js would then abort, with
 * no On Error and no Finally.
 */
export function checkMemory(source: string, neededBytes = 0): void {
  const v8 = process.getBuiltinModule('node:v8');
  const limit = v8.getHeapStatistics().heap_size_limit;
  const fits = (): boolean => {
    // Long texts leave gaps between them, which only the total counts.
    const { used_heap_size: used, total_heap_size: total } = v8.getHeapStatistics();
    return Math.max(used + neededBytes + NURSERY_BYTES, total) < limit * USABLE_SHARE;
  };
  if (fits()) return;

  // What is in use may be mostly garbage, and this is the only way to ask for its collection.
  v8.setFlagsFromString('--expose-gc');
  process.getBuiltinModule('node:vm').runInNewContext('gc()');
  if (fits()) return;

  throw new KinenixError('OutOfMemory', `${source} does not fit in this machine's memory`, {
    rootCause: `Node.js may use ${inMebibytes(limit)} here.`,
    fix: 'Handle the data in smaller parts.',
    retryable: false,
  });
}

/** For data that grows in steps too many and too small to check each. */
export function checkMemoryNowAndThen(source: string): void {
  const nowMs = process.uptime() * 1000;
  lastCheckedMs ??= nowMs;
  if (nowMs - lastCheckedMs < BETWEEN_CHECKS_MS) return;
  checkMemory(source);
  lastCheckedMs = process.uptime() * 1000;
}
