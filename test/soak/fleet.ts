import { EventEmitter } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { API_KEY, PASSWORD, startHub } from '../support/hub.ts';
import { listenOnLoopback } from '../support/loopback.ts';
import { eventually, workspace } from '../support/workspace.ts';
import { processesLeft } from './evidence.ts';
import { BUNDLE_FILES } from './flows.ts';
import { startWitness } from './witness.ts';

const PRELOAD = `--require "${join(import.meta.dirname, 'fake-clock.cjs')}"`;

/** Two workers that report to a Hub and one that keeps its own hub.db, with all that they did. */
export class Fleet extends EventEmitter {
  /** Each `kinenix run`, as the system and its witness saw it. */
  runs = [];
  /** What is gone by the morning, by name: output, requests, and outboxes as a kill left them. */
  fleeting = [];
  /** The ids of runs whose final log may have found no room when they were closed. */
  waitedOnFullDisk = new Set();
  browserFolder = mkdtempSync(join(tmpdir(), 'b-'));
  hubMachine;
  workers;
  #hub;
  #children = new Set();

  /** `mountDisk` gives each machine its `disk`. */
  static async start(mountDisk = () => undefined) {
    const fleet = new Fleet();
    const machine = (name, env) => {
      const space = workspace({}, { KINENIX_WORKER_ID: name, TMPDIR: fleet.browserFolder, ...env });
      return { ...space, name, disk: mountDisk(space.root) };
    };
    const port = await listenOnLoopback(createServer((socket) => fleet.#relay(socket)));
    const reporting = { KINENIX_HUB_URL: `http://127.0.0.1:${port}`, KINENIX_HUB_API_KEY: API_KEY };
    fleet.hubMachine = machine('hub');
    fleet.workers = [machine('pi-1', reporting), machine('pi-2', reporting), machine('alone')];
    for (const worker of fleet.workers) {
      for (const [file, text] of Object.entries(BUNDLE_FILES)) worker.write(file, text);
    }
    await fleet.startHub();
    return fleet;
  }

  get machines() {
    return [this.hubMachine, ...this.workers];
  }

  async startHub(clock) {
    const env = { KINENIX_HUB_API_KEY: API_KEY, KINENIX_HUB_DASHBOARD_PASSWORD: PASSWORD };
    this.#hub = await startHub({ space: this.hubMachine, env: { ...env, ...clockEnv(clock) } });
  }

  async stopHub(signal) {
    const hub = this.#hub;
    this.#hub = undefined;
    const ended = await hub.stop(signal);
    this.#keepOutput('the Hub', ended);
    return ended;
  }

  /** Starts a command. `ended` gives its exit, its output and how long it lived. */
  command(worker, args, clock) {
    const startedMs = performance.now();
    const { child, ended } = worker.start(args, clockEnv(clock));
    this.#children.add(child);
    const noted = ended.then((result) => {
      this.#children.delete(child);
      this.#keepOutput(`${args[0]} on ${worker.name}`, result);
      return { ...result, seconds: (performance.now() - startedMs) / 1000 };
    });
    return { kill: () => child.kill('SIGKILL'), ended: noted };
  }

  /** Starts a run with a witness of its own. `ended` gives its entry in `runs`. */
  async startRun(worker, plan) {
    const witness = await startWitness(plan.pauseMs ?? 0);
    const variables = JSON.stringify({ witness: witness.url, items: plan.items });
    const args = ['run', plan.bundle, '--allow-overlap', '--vars', variables];
    const { kill, ended } = this.command(worker, args, plan.clock);
    const noted = ended.then((result) => {
      const runId = result.stdout.match(/^Run (\S+)/)?.[1];
      const run = { ...plan, ...result, runId, worker, witness, wasKilled: !!result.signal };
      this.runs.push(run);
      if (run.wasKilled) this.#keepOutbox(run);
      return run;
    });
    return { witness, kill, ended: noted };
  }

  fillDisk(machine) {
    machine.disk.fill();
    for (const entry of readdirSync(machine.path('home/.kinenix/outbox'))) {
      this.waitedOnFullDisk.add(entry.split('_')[1]);
    }
  }

  /** The morning after: a sync everywhere, and a browser run, which sweeps dead runs' profiles. */
  async settle() {
    for (const worker of this.workers) await this.command(worker, ['sync']).ended;
    await this.stopHub('SIGTERM');
    await this.#quiet();
    const run = await this.startRun(this.workers.at(-1), { bundle: 'browser', items: ['R1'] });
    await run.ended;
    await this.#quiet();
  }

  /** A browser takes a moment to notice that its run has died. A check names one that never does. */
  #quiet() {
    return eventually(() => processesLeft(this).length === 0).catch(() => {});
  }

  killAll() {
    for (const child of this.#children) child.kill('SIGKILL');
    this.#hub?.child.kill('SIGKILL');
  }

  /** The workers' address for the Hub stays ours while the Hub is down. Emits `batch`. */
  #relay(socket) {
    if (!this.#hub) return socket.resetAndDestroy();
    const request = { name: 'a request to the Hub', text: '', holdsKey: true };
    this.fleeting.push(request);
    const upstream = connect(this.#hub.port, '127.0.0.1').on('error', () => socket.destroy());
    socket.pipe(upstream).pipe(socket);
    socket.on('close', () => upstream.destroy());
    socket.on('data', (bytes) => {
      request.text += bytes.toString('latin1');
      if (bytes.includes('"step_results"')) this.emit('batch');
    });
  }

  #keepOutput(name, { stdout, stderr }) {
    this.fleeting.push({ name: `the output of ${name}`, text: stdout + stderr });
  }

  #keepOutbox({ worker, runId }) {
    try {
      for (const file of worker.find(`home/.kinenix/outbox/*_${runId}/*.json*`)) {
        this.fleeting.push({ name: file, text: readFileSync(worker.path(file), 'latin1') });
      }
    } catch (error) {
      // A neighbour has delivered it already.
      if (error.code !== 'ENOENT') throw error;
    }
  }
}

function clockEnv(jumps) {
  return jumps ? { NODE_OPTIONS: PRELOAD, FAKE_CLOCK: JSON.stringify(jumps) } : {};
}
