import { KinenixError } from '../../core/errors.ts';
import { statIfThere } from './walk.ts';

/** Such as `*.csv` or `INV-*`, but not a name from data such as `pipe 5*3.pdf`. */
const MEANT_AS_WILDCARD = /\*(?:\.\w+)?$/;

export function exists(path: string): boolean {
  if (statIfThere(path)) return true;
  if (!MEANT_AS_WILDCARD.test(path)) return false;
  throw new KinenixError('InvalidParameter', `'path' takes no wildcards: ${path}`, {
    fix: 'Use file.list with a pattern, and test whether its result is empty.',
  });
}
