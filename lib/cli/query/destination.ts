import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { writeStdout } from '../../core/stdout.ts';

export type Write = (text: string) => Promise<void>;

/** Gives `work` a way to write to stdout, or to a file that is replaced whole or not at all. */
export async function writingTo(
  file: string | undefined,
  work: (write: Write) => Promise<void>,
): Promise<void> {
  if (file === undefined) return writingToStdout(work);

  async function fill(path: string): Promise<void> {
    const descriptor = openSync(path, 'w');
    try {
      await work(async (text) => writeFileSync(descriptor, text));
    } finally {
      closeSync(descriptor);
    }
  }
  // A device or a named pipe must not be replaced by a file.
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) return fill(file);
  const { replaceFile } = await import('../../core/replace-file.ts');
  return replaceFile(file, fill);
}

async function writingToStdout(work: (write: Write) => Promise<void>): Promise<void> {
  try {
    await work(async (text) => writeStdout(text));
  } catch (thrown) {
    // The reader has seen enough, as `head` does.
    if ((thrown as NodeJS.ErrnoException).code !== 'EPIPE') throw thrown;
  }
}
