import { mkdirSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';

/** A path under KINENIX_HOME. Nothing is created. */
export function homePath(...parts: string[]): string {
  return resolve(process.env.KINENIX_HOME || join(homedir(), '.kinenix'), ...parts);
}

/** A folder under KINENIX_HOME, created for its owner alone if it is missing. */
export function homeFolder(...parts: string[]): string {
  const folder = homePath(...parts);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function workerId(): string {
  return process.env.KINENIX_WORKER_ID || hostname();
}
