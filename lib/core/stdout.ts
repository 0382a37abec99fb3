import { writeSync } from 'node:fs';

export const STDOUT = 1;

const FULL_PIPE_WAIT_MS = 1;

/**
 * Returns once all of the text is written. Setting up process.stdout instead would add a tenth to
 * the time of a short command.
 */
export function writeStdout(text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(STDOUT, bytes, written);
    } catch (thrown) {
      // A pipe that another program has made non-blocking does not wait for its reader.
      if ((thrown as NodeJS.ErrnoException).code !== 'EAGAIN') throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_WAIT_MS);
    }
  }
}
