// Each check yields what is wrong. `run` is what the system and the witness saw; `record` is what
// a database says.
import { readdirSync } from 'node:fs';
import { API_KEY, PASSWORD, selectIn } from '../support/hub.ts';
import { keepers, processesLeft, sinks, storedRuns } from './evidence.ts';
import { SECRETS, stepsInFull } from './flows.ts';
import { isRefused } from './witness.ts';

export const CHECKS = {
  *'every started run is recorded exactly once, and no other'(fleet) {
    const records = Map.groupBy(storedRuns(fleet), (record) => record.run_id);
    for (const { runId, witness, wasKilled, worker } of fleet.runs) {
      const found = records.get(witness.runId ?? runId) ?? [];
      records.delete(runId);
      const diedUnannounced = wasKilled && !runId && witness.heard.length === 0;
      if (found.length === 0 && diedUnannounced) continue;
      if (found.length !== 1) yield `${runId} on ${worker.name} has ${found.length} records`;
      else if (found[0].worker_id !== worker.name) yield `${runId} is under another worker`;
    }
    for (const runId of records.keys()) yield `${runId} is recorded, and never ran`;
  },

  'steps are contiguous, but for those that a record says a full disk cost': eachRun(function* (
    run,
    { status, steps, step_count, missing_steps },
  ) {
    if (missing_steps > 0 && !run.onFullDisk) yield 'lost steps on a disk that had room';
    const total = status === 'success' ? stepsInFull(run) : steps.at(-1)?.seq;
    if (steps.length + missing_steps !== total) {
      yield `has ${steps.length} of ${total} steps, and admits to lacking ${missing_steps}`;
    }
    if (step_count !== steps.length) yield `counts ${step_count} of its ${steps.length} steps`;
  }),

  'each run ends in the record as its process did': eachRun(function* (run, record) {
    const deaths = record.failures.filter(({ exception }) => exception === 'WorkerDied').length;
    const diedOnRecord = record.status === 'failed' && deaths === 1;
    const didAllWork = run.witness.heard.length === run.items.length;
    const succeeded = record.status === 'success' && deaths === 0 && didAllWork;
    const agrees = run.wasKilled ? diedOnRecord || succeeded : succeeded && run.code === 0;
    if (!agrees) yield `ended with ${run.signal ?? run.code}, and reads ${record.status}`;
  }),

  'the recorded work is what the site saw, and a death names the item in hand': eachRun(function* (
    { witness: { heard } },
    { steps, failures, missing_steps },
  ) {
    const death = failures.find(({ exception }) => exception === 'WorkerDied');
    const submits = steps.slice(0, death && -1).filter((step) => step.step_name === 'Submit');
    for (const { loop_index, loop_item, status } of submits) {
      const isTrue =
        heard[loop_index - 1] === loop_item && isRefused(loop_item) === (status === 'failed');
      if (!isTrue) yield `has ${loop_item} as ${status}, which the site did not see`;
    }
    const refusals = submits.filter((step) => step.status === 'failed').length;
    const rows = failures.filter((row) => row !== death && row.step_name === 'Submit').length;
    if (rows !== refusals) yield `has ${rows} failure rows for ${refusals} refused items`;

    if (missing_steps > 0) return;
    const known = new Set(submits.map((step) => step.loop_item));
    if (death?.step_name === 'Submit') known.add(death.loop_item);
    for (const item of heard) if (!known.has(item)) yield `says nothing of ${item}`;
  }),

  'no duration is negative or longer than its process lived': eachRun(function* (run, record) {
    for (const { duration_seconds, seq } of [record, ...record.steps]) {
      if (duration_seconds >= 0 && duration_seconds <= run.seconds) continue;
      yield `gives ${seq ? `step ${seq}` : 'itself'} ${duration_seconds} s`;
    }
  }),

  'each run has one final log, which agrees with the database': eachRun(
    function* (run, record, fleet) {
      if (run.onFullDisk || fleet.waitedOnFullDisk.has(run.runId)) return;
      const files = run.worker.find(`${run.bundle}/logs/*/*/*_${run.runId}_*.json*`);
      if (files.length !== 1) return yield `has ${files.length} final logs`;
      const logged = JSON.parse(run.worker.read(files[0])).step_results;
      const outline = (steps) =>
        steps.map((step) => [step.seq, step.step_name, step.status]).join();
      if (outline(logged) !== outline(record.steps)) yield `differs from ${files[0]}`;
    },
  ),

  *'no run is left in an outbox'(fleet) {
    for (const worker of fleet.workers) yield* worker.find('home/.kinenix/outbox/**/run.json');
  },

  *'every database passes its integrity check'(fleet) {
    for (const keeper of keepers(fleet)) {
      for (const row of selectIn(keeper, 'PRAGMA integrity_check')) {
        if (row.integrity_check !== 'ok') yield `${keeper.name}: ${row.integrity_check}`;
      }
    }
  },

  *'no secret is in any file, output or request'(fleet) {
    for (const { name, text, holdsKey } of sinks(fleet)) {
      for (const secret of [...Object.values(SECRETS), PASSWORD, ...(holdsKey ? [] : [API_KEY])]) {
        const forms = [secret, encodeURIComponent(secret), btoa(secret).replace(/=+$/, '')];
        if (forms.some((form) => text.includes(form))) yield `${name} holds ${secret}`;
      }
    }
  },

  *'no browser or other process is left'(fleet) {
    for (const pid of processesLeft(fleet)) yield `process ${pid}`;
  },

  *'no browser profile is left'(fleet) {
    yield* readdirSync(fleet.browserFolder);
  },
};

/** What a check found wrong. One that cannot read its evidence has failed too. */
export function findings(check, fleet) {
  try {
    return [...check(fleet)];
  } catch (error) {
    return [String(error)];
  }
}

function eachRun(check) {
  return function* (fleet) {
    for (const record of storedRuns(fleet)) {
      const run = fleet.runs.find(({ runId }) => runId === record.run_id);
      for (const fault of run ? check(run, record, fleet) : []) {
        yield `${run.runId} on ${run.worker.name} ${fault}`;
      }
    }
  };
}
