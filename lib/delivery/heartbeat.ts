import {
  availableParallelism,
  freemem,
  hostname,
  loadavg,
  machine,
  release,
  totalmem,
  type,
} from 'node:os';
import { workerId } from '../core/home.ts';
import { KINENIX_VERSION } from '../core/package.ts';

export interface Heartbeat {
  worker_id: string;
  name: string;
  os_info: string;
  cpu_percent: number;
  ram_usage: string;
  current_task: string | null;
  kinenix_version: string;
}

/** This machine as it is now. `currentTask` is the flow that it is running, if any. */
export function heartbeat(currentTask: string | null): Heartbeat {
  const [lastMinuteLoad = 0] = loadavg();
  const usedBytes = totalmem() - freemem();
  return {
    worker_id: workerId(),
    name: hostname(),
    os_info: `${type()} ${release()} ${machine()}`,
    cpu_percent: Math.min(100, Math.round((100 * lastMinuteLoad) / availableParallelism())),
    ram_usage: `${inGibibytes(usedBytes)} / ${inGibibytes(totalmem())} GB`,
    current_task: currentTask,
    kinenix_version: KINENIX_VERSION,
  };
}

function inGibibytes(bytes: number): string {
  return (bytes / 1024 ** 3).toFixed(1);
}
