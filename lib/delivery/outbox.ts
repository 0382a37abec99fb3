// Each run that its Hub has not acknowledged in full is a folder of outbox/. It has its own copy of
// the steps, so that moving or deleting a bundle's logs loses nothing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { homePath, workerId } from '../core/home.ts';
import type { RunHeader } from '../records/types.ts';

export const ENTRY_FILES = {
  label: 'run.json',
  steps: 'steps.jsonl',
  marker: 'marker.jsonl',
  lock: 'lock',
};

/** The subfolder for runs that a Hub has refused. */
export const SET_ASIDE = 'set-aside';

const FORMAT_VERSION = 1;

/** Written only after the lock is taken, so a run that has a label and a free lock is over. */
export interface EntryLabel {
  v: number;
  /** Null for this machine's own hub.db. */
  hub_url: string | null;
  worker_id: string;
  log_path: string;
  header: RunHeader;
}

export function newLabel(header: RunHeader, hubUrl: string | null, logPath: string): EntryLabel {
  return { v: FORMAT_VERSION, hub_url: hubUrl, worker_id: workerId(), log_path: logPath, header };
}

/** Undefined when it is missing or spoilt. */
export function readLabel(folder: string): EntryLabel | undefined {
  try {
    const label = JSON.parse(readFileSync(join(folder, ENTRY_FILES.label), 'utf8'));
    return isFromNewerRelease(label) || label.header.run_id ? label : undefined;
  } catch {
    return undefined;
  }
}

export function isFromNewerRelease(label: EntryLabel): boolean {
  return label.v > FORMAT_VERSION;
}

/** Starts with the UTC time, so that names sort by age. */
export function entryName(header: RunHeader): string {
  return `${new Date(header.start_time).toISOString().replace(/[-:.]/g, '')}_${header.run_id}`;
}

/** The entries' folders, oldest first. */
export function listEntries(subfolder = ''): string[] {
  const outbox = homePath('outbox', subfolder);
  if (!existsSync(outbox)) return [];
  const names = readdirSync(outbox).filter((name) => /^\d{8}T\d{9}Z_/.test(name));
  return names.sort().map((name) => join(outbox, name));
}

export function undeliveredRunIds(): Set<string> {
  const folders = [...listEntries(), ...listEntries(SET_ASIDE)];
  return new Set(folders.map((folder) => basename(folder).replace(/^[^_]*_/, '')));
}
