import type { RunBatch } from '../records/types.ts';
import type { Heartbeat } from './heartbeat.ts';

export interface Envelope {
  worker_id: string;
  payload: RunBatch;
  heartbeat?: Heartbeat;
}

/** Where runs are recorded: this machine's hub.db, or a Hub over HTTP. */
export interface Destination {
  /** Null for this machine's hub.db. */
  url: string | null;
  /** For messages. */
  name: string;
  /** Gives the highest `seq` up to which the run's steps are all stored durably. */
  sendBatch(envelope: Envelope, signal: AbortSignal): Promise<number>;
  sendHeartbeat(heartbeat: Heartbeat, signal: AbortSignal): Promise<void>;
  /** Gives the way to send whole logs when this Hub takes nothing else. */
  wholeLogsOnly?(signal: AbortSignal): Promise<SendWholeLog | undefined>;
  close?(): void;
}

export type SendWholeLog = (workerId: string, log: () => Iterable<Buffer>) => Promise<void>;

/** The name of the error for a record that can never be accepted, however often it is sent. */
export const BAD_PAYLOAD = 'BadPayload';

/** The name of the error for a record that must wait for a higher limit, while others can go. */
export const TOO_LARGE = 'TooLarge';
