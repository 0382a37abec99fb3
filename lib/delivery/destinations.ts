import type { HubConnection } from '../hub/settings.ts';
import type { Destination } from './destination.ts';
import { localHub } from './local-hub.ts';

export type Destinations = readonly [current: Destination, ...others: Destination[]];

/** Where new runs go, and then the local hub.db, for which runs from before may still wait. */
export async function openDestinations(hub: HubConnection | undefined): Promise<Destinations> {
  if (!hub) return [localHub()];
  const { remoteHub } = await import('./remote-hub.ts');
  return [remoteHub(hub), localHub()];
}

export function closeDestinations(destinations: Destinations): void {
  for (const destination of destinations) destination.close?.();
}
