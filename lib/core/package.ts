import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

export const KINENIX_VERSION: string = manifest.version;

/** A file that ships with Kinenix. lib/core/ and dist/bin/ are equally deep, so both find it. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dirname, '..', '..', ...parts);
}
