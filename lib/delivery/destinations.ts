import { defaultDatabasePath } from '../hub/database.ts';
import type { HubConnection } from '../hub/settings.ts';
import { storeTelemetry } from '../hub/telemetry.ts';
import { recordHeartbeat } from '../hub/workers.ts';
import { HubWriter } from '../hub/writer.ts';
import type { Destination } from './destination.ts';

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

/** This machine's own hub.db, which is opened when there is something to write. */
function localHub(): Destination {
  const path = defaultDatabasePath();
  const writer = new HubWriter(path, 0);
  return {
    url: null,
    name: path,
    async sendBatch(envelope, signal) {
      const stored = await writer.write((db) => storeTelemetry(db, envelope), signal);
      return stored.acknowledged_seq;
    },
    sendHeartbeat: (heartbeat, signal) =>
      writer.write((db) => recordHeartbeat(db, heartbeat), signal),
    close: () => writer.close(),
  };
}
