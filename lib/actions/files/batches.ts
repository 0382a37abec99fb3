const FILES_AT_ONCE = 16;

/**
 * Works on several files at once, so that they share their waits for the disk. After a failure
 * nothing is still running, and the caller may clean up.
 */
export async function inBatches<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  for (let start = 0; start < items.length; start += FILES_AT_ONCE) {
    const results = await Promise.allSettled(items.slice(start, start + FILES_AT_ONCE).map(work));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }
}
