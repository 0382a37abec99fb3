import type { DatabaseSync } from 'node:sqlite';
import { mapField, textField } from './fields.ts';
import { type Acknowledgement, ingest } from './ingest.ts';
import { badPayload } from './read-run.ts';
import { recordHeartbeat } from './workers.ts';

/** Stores `{worker_id, payload}`, and the `heartbeat` that may ride along to save a request. */
export function storeTelemetry(
  db: DatabaseSync,
  envelope: unknown,
  ipAddress?: string,
): Acknowledgement {
  const { worker_id, payload, heartbeat } = mapField(envelope);
  const workerId = textField(worker_id);
  if (!workerId) throw badPayload('the request has no worker_id');
  const acknowledgement = ingest(db, workerId, payload);
  if (heartbeat) recordHeartbeat(db, heartbeat, ipAddress);
  return acknowledgement;
}
