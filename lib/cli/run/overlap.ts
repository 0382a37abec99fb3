import { realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { KinenixError } from '../../core/errors.ts';
import { homePath } from '../../core/home.ts';
import { tryLock } from '../../delivery/lock.ts';

/** Holds this flow until the process ends, or returns the error for one that another run holds. */
export function claimFlow(flowPath: string): KinenixError | undefined {
  try {
    if (tryLock(lockPath(realpathSync(flowPath)))) return undefined;
  } catch {
    // A full or read-only disk must not stop the work; the recording warns of it.
    return undefined;
  }
  return new KinenixError('AlreadyRunning', 'this flow is already running', {
    rootCause: 'An earlier run of it on this machine has not ended, so this one did not start.',
    fix: 'Bound slow runs with --timeout, or pass --allow-overlap if two may run at once.',
  });
}

/** By inode, so that every path to one flow means one lock. */
function lockPath(flowPath: string): string {
  const { dev, ino } = statSync(dirname(flowPath), { bigint: true });
  return homePath('locks', `${dev}-${ino}-${basename(flowPath)}`);
}
