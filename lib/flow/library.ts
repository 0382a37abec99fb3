import type { ActionDeclarations } from '../core/action.ts';
import { type LoadedFile, loadFile } from './load-file.ts';
import { type Location, locateSubflow } from './locate.ts';

/** Loads each flow file of a run once. */
export interface Library {
  load(location: Location): Promise<LoadedFile>;
  /** Throws when the target does not exist. */
  loadSubflow(target: string, caller: LoadedFile): Promise<LoadedFile>;
}

export function createLibrary(bundleDirectory: string, actions: ActionDeclarations): Library {
  const byLocation = new Map<string, LoadedFile>();
  const byCall = new Map<string, LoadedFile>();
  const keyOf = ({ path, directory, isShared }: Location): string =>
    `${path}\0${directory}\0${isShared}`;

  async function load(location: Location): Promise<LoadedFile> {
    const loaded = byLocation.get(keyOf(location)) ?? (await loadFile(location, actions));
    byLocation.set(keyOf(location), loaded);
    return loaded;
  }

  async function loadSubflow(target: string, { location }: LoadedFile): Promise<LoadedFile> {
    const key = `${keyOf(location)}\0${target}`;
    const loaded =
      byCall.get(key) ?? (await load(locateSubflow(target, location, bundleDirectory)));
    byCall.set(key, loaded);
    return loaded;
  }

  return { load, loadSubflow };
}
