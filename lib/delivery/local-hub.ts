import { defaultDatabasePath } from '../hub/database.ts';
import { storeTelemetry } from '../hub/telemetry.ts';
import { recordHeartbeat } from '../hub/workers.ts';
import { HubWriter } from '../hub/writer.ts';
import type { Destination } from './destination.ts';

/** This machine's own hub.db, which is opened when there is something to write. */
export function localHub(): Destination {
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
