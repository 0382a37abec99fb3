import { accessSync, constants, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { ActionContext } from '../../core/action-context.ts';
import { KinenixError } from '../../core/errors.ts';
import { explainError } from '../../core/explain-error.ts';
import { inMebibytes, LIMITS, limitExceeded } from '../../core/limits.ts';
import { describeValue, isBlank, type Value } from '../../core/value.ts';

export interface Attachment {
  filename: string;
  path: string;
}

export interface Attachments {
  files: Attachment[];
  /** Why each of the other files could not be attached. */
  leftOut: string[];
}

/** In On Error and Finally the mail matters more than its files, so a bad one is only left out. */
export function gatherAttachments(entries: readonly Value[], context: ActionContext): Attachments {
  const gathered: Attachments = { files: [], leftOut: [] };
  let bytesLeft: number = LIMITS.attachmentBytes;

  for (const entry of entries.flat()) {
    // Such as ${error.screenshot} when no browser was open.
    if (context.inCleanup && isBlank(entry)) continue;
    try {
      const path = resolve(context.directory, asPath(entry));
      bytesLeft -= checkedSize(path, bytesLeft);
      gathered.files.push({ filename: basename(path), path });
    } catch (error) {
      if (!context.inCleanup) throw error;
      gathered.leftOut.push(explainError(error).message);
    }
  }
  return gathered;
}

function asPath(entry: Value): string {
  if (typeof entry === 'string' && !isBlank(entry)) return entry;
  const message = `'attachments' must hold file paths, not ${describeValue(entry)}`;
  throw new KinenixError('InvalidParameter', message, {
    fix: "Check the step that supplies it; for the result of file.list, use ${column(files, 'path')}.",
  });
}

function checkedSize(path: string, bytesLeft: number): number {
  accessSync(path, constants.R_OK);
  const stats = statSync(path);
  if (!stats.isFile()) {
    throw new KinenixError('IsAFolder', `the attachment ${path} is not a file`, {
      fix: 'Pack a folder with file.zip, and attach the archive.',
    });
  }
  if (stats.size > bytesLeft) {
    const fix = 'Attach fewer files, or pack them with file.zip.';
    throw limitExceeded(`the mail with ${path}`, inMebibytes(LIMITS.attachmentBytes), fix);
  }
  return stats.size;
}
