import { KinenixError } from '../../core/errors.ts';
import { inMebibytes } from '../../core/limits.ts';

const USABLE_SHARE = 0.9;
/** Counted in the heap's limit, but only for new objects. */
const NURSERY_BYTES = 32 * 1024 * 1024;

/**
 * On a small machine a table within the limits can fill the heap. Node.js would then abort, with
 * no On Error and no Finally.
 */
export function checkMemory(source: string, neededBytes = 0): void {
  const v8 = process.getBuiltinModule('node:v8');
  const limit = v8.getHeapStatistics().heap_size_limit;
  const fits = (): boolean =>
    v8.getHeapStatistics().used_heap_size + neededBytes < limit * USABLE_SHARE - NURSERY_BYTES;
  if (fits()) return;

  // What is in use may be mostly garbage, and this is the only way to ask for its collection.
  v8.setFlagsFromString('--expose-gc');
  process.getBuiltinModule('node:vm').runInNewContext('gc()');
  if (fits()) return;

  throw new KinenixError('OutOfMemory', `${source} does not fit in this machine's memory`, {
    rootCause: `Node.js may use ${inMebibytes(limit)} here.`,
    fix: 'Split the table into smaller ones.',
    retryable: false,
  });
}
