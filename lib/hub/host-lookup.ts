import type { LookupFunction } from 'node:net';

/** What `getent` exits with when it finds nothing. */
const NOT_FOUND = 2;

/**
 * Asks the system for a host's addresses, as Node.js would, but in a process that can be ended.
 * Node.js cannot exit during a lookup of its own, and a silent name server makes one last 10 s.
 */
export function stoppableLookup(signal: AbortSignal): LookupFunction {
  return async (hostname, options, done) => {
    const { execFile } = await import('node:child_process');
    execFile('getent', ['ahosts', '--', hostname], { signal }, (error, output) => {
      const addresses = (output.match(/^\S+(?= +STREAM)/gm) ?? []).map((address) => ({
        address,
        family: address.includes(':') ? 6 : 4,
      }));
      const [first] = addresses;
      const reason = error && error.code !== NOT_FOUND ? error.message : 'ENOTFOUND';
      if (!first) done(new Error(reason), []);
      else if (options.all) done(null, addresses);
      else done(null, first.address, first.family);
    });
  };
}
