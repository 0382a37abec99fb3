import { KinenixError } from './errors.ts';

interface Explanation {
  name: string;
  summary: string;
  rootCause: string;
  fix: string;
}

const PERMISSION_DENIED: Explanation = {
  name: 'PermissionDenied',
  summary: 'permission denied',
  rootCause: 'The user that runs Kinenix may not use this file or folder.',
  fix: 'Give that user access to it, or choose another path.',
};

const DISK_FULL: Explanation = {
  name: 'DiskFull',
  summary: 'no space left on the disk',
  rootCause: "The disk, or this user's share of it, is full.",
  fix: 'Free some space; keep_logs in the config removes old logs and screenshots.',
};

const FILE_IN_THE_WAY: Explanation = {
  name: 'NotAFolder',
  summary: 'a file stands where a folder is needed',
  rootCause: 'A part of the path is a file, so nothing can be inside it.',
  fix: 'Choose another path, or move that file away.',
};

const BY_SYSTEM_CODE: Record<string, Explanation> = {
  ENOENT: {
    name: 'FileNotFound',
    summary: 'no such file or folder',
    rootCause: 'Nothing exists at this path.',
    fix: 'Check the spelling, and that the file arrives before it is needed.',
  },
  EISDIR: {
    name: 'IsAFolder',
    summary: 'a folder stands where a file is needed',
    rootCause: 'The path names a folder, not a file.',
    fix: "Add the file's name to the path.",
  },
  EROFS: {
    name: 'ReadOnlyDisk',
    summary: 'the disk is read-only',
    rootCause: 'The disk is mounted read-only; a failing SD card does that by itself.',
    fix: 'Check the disk and how it is mounted, or choose another path.',
  },
  EACCES: PERMISSION_DENIED,
  EPERM: PERMISSION_DENIED,
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  ENOTDIR: FILE_IN_THE_WAY,
};

/** Gives whatever was thrown a cause and a fix, or says that the cause is unknown. */
export function explainError(thrown: unknown): KinenixError {
  if (thrown instanceof KinenixError) return thrown;

  const error: NodeJS.ErrnoException = thrown instanceof Error ? thrown : new Error(String(thrown));
  const blockedFolder = error.code === 'EEXIST' && error.syscall === 'mkdir';
  const known = blockedFolder ? FILE_IN_THE_WAY : BY_SYSTEM_CODE[error.code ?? ''];
  if (known) {
    const message = error.path ? `${known.summary}: ${error.path}` : known.summary;
    return new KinenixError(known.name, message, known);
  }
  return new KinenixError(error.name, error.message, {
    rootCause: 'Unknown: Kinenix has no rule for this error.',
    fix: 'Read the message for a hint; if it makes no sense, report it as a bug.',
  });
}
