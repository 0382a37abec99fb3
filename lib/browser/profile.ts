import { lstatSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PROFILE_NAME = /^kinenix-browser-(\d+)-\w{6}$/;

/** Only its owner can read it, and its name tells whose it is once that run has died. */
export function createProfile(): string {
  return mkdtempSync(join(tmpdir(), `kinenix-browser-${process.pid}-`));
}

export function removeProfile(profile: string): void {
  try {
    // Chromium's last processes may still be writing as they die.
    rmSync(profile, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  } catch {
    // A later run sweeps it.
  }
}

/** Removes what runs that were killed, or lost their power, left behind. */
export function sweepProfiles(): void {
  for (const name of readdirSync(tmpdir())) {
    const owner = PROFILE_NAME.exec(name)?.[1];
    if (!owner || isAlive(Number(owner))) continue;
    const profile = join(tmpdir(), name);
    const isOurs = lstatSync(profile, { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (isOurs) removeProfile(profile);
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
