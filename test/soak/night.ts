// The faults. Each machine goes through its own seeded list of them, all at the same time.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { diceFor } from './dice.ts';

const DAY_MS = 86_400_000;
const HUB_SHARE_OF_KILLS = 0.2;
const LONGEST_WAIT_FOR_BATCH_MS = 2000;

/** Gives how often each fault struck. A kill counts only when the process died of it. */
export async function liveThroughNight(fleet, seed, kills) {
  const counts = new Map();
  const hubKills = Math.ceil(kills * HUB_SHARE_OF_KILLS);
  const lane = (machine, share) => {
    const own = { fleet, machine, dice: diceFor(`${seed} ${machine.name}`), killsLeft: share };
    own.count = (what) => counts.set(what, (counts.get(what) ?? 0) + 1);
    own.countKill = (what) => {
      own.count(`kills of ${what}`);
      own.killsLeft--;
    };
    return own;
  };
  const workerKills = Math.ceil((kills - hubKills) / fleet.workers.length);
  await Promise.all([
    troubleHub(lane(fleet.hubMachine, hubKills)),
    ...fleet.workers.map((worker) => troubleWorker(lane(worker, workerKills))),
  ]);
  return counts;
}

async function troubleHub(lane) {
  const { fleet, machine, dice } = lane;
  const nextBatch = () =>
    once(fleet, 'batch', { signal: AbortSignal.timeout(LONGEST_WAIT_FOR_BATCH_MS) }).catch(
      () => {},
    );
  for (let round = 0; lane.killsLeft > 0; round++) {
    await sleep(dice.between(200, 2000));
    if (round % 4 === 1) {
      machine.disk.fill();
      lane.count('full disks on the Hub');
      await sleep(dice.between(500, 1500));
    }
    // Before, during or just after the commit.
    await nextBatch();
    await sleep(dice.between(0, 25));
    if ((await fleet.stopHub('SIGKILL')).signal) lane.countKill('the Hub');
    machine.disk.free();
    await sleep(dice.between(0, 600));
    await fleet.startHub(lane.killsLeft > 0 && round % 3 === 0 ? jumpingClock(lane) : undefined);
  }
}

const EPISODES = [
  killRun,
  killBrowserRun,
  tearLog,
  killBesideNeighbour,
  fillDiskInMidRun,
  killRecovery,
  startOnFullDisk,
];

/** Every episode once, so that the shortest night has each, and then as the dice fall. */
async function troubleWorker(lane) {
  for (const episode of EPISODES) await episode(lane);
  while (lane.killsLeft > 0) await lane.dice.pick([...EPISODES, killRun, killRun])(lane);
}

function killRun(lane) {
  return run(lane, { killed: true });
}

function killBrowserRun(lane) {
  return run(lane, { killed: true, bundle: 'browser' });
}

function killBesideNeighbour(lane) {
  return Promise.all([run(lane, { killed: lane.dice.chance(0.5) }), killRun(lane)]);
}

/** As a power cut leaves them: half a line, or a block that was never filled in. */
async function tearLog(lane) {
  const tail = lane.dice.pick(['{"seq":9999,"step_name":"สั่', '\0'.repeat(5000)]);
  const { worker, runId } = await run(lane, { killed: true, moment: 'work' });
  const logs = [`home/.kinenix/outbox/*_${runId}/steps.jsonl`, `*/logs/**/*_${runId}.jsonl`];
  for (const file of worker.find(logs)) {
    appendFileSync(worker.path(file), Buffer.from(tail).subarray(0, -1));
    lane.count('torn logs');
  }
}

async function killRecovery(lane) {
  const delayMs = lane.dice.between(30, 250);
  await killRun(lane);
  const sync = lane.fleet.command(lane.machine, ['sync']);
  await sleep(delayMs);
  sync.kill();
  if ((await sync.ended).signal) lane.countKill('a sync');
}

async function fillDiskInMidRun(lane) {
  const { disk } = lane.machine;
  const freedAt = lane.dice.between(5, 30);
  const onItem = (number) => {
    if (number === 2) lane.fleet.fillDisk(lane.machine);
    if (number === freedAt) disk.free();
  };
  await run(lane, { killed: lane.dice.chance(0.5), onFullDisk: true, onItem });
  disk.free();
  lane.count('full disks in mid-run');
}

async function startOnFullDisk(lane) {
  // Any run on a healthy disk reserves the room that the next one will need.
  await run(lane, {});
  lane.fleet.fillDisk(lane.machine);
  await run(lane, { killed: lane.dice.chance(0.5), onFullDisk: true });
  lane.machine.disk.free();
  lane.count('full disks before a run');
}

/** Throws all its dice before it first waits, so that two at once cannot change each other's. */
async function run(lane, { bundle = 'plain', killed, moment, onFullDisk, onItem = () => {} }) {
  const { dice } = lane;
  const items = Array.from({ length: dice.between(3, bundle === 'plain' ? 20 : 5) }, (_, index) =>
    bundle === 'plain' && dice.chance(0.15) ? `R${index + 1}x` : `R${index + 1}`,
  );
  const clock = dice.chance(0.4) ? jumpingClock(lane) : undefined;
  const [killAtItem, killAfterMs] = {
    start: [0, dice.between(30, 400)],
    work: [dice.between(1, items.length), dice.between(0, 150)],
    end: [items.length, dice.between(0, 40)],
  }[moment ?? dice.pick(['start', 'work', 'work', 'end'])];
  const pauseMs = dice.pick([0, 10, 120]);

  const plan = { bundle, items, clock, pauseMs, onFullDisk };
  const { witness, kill, ended } = await lane.fleet.startRun(lane.machine, plan);
  const reach = (number) => {
    onItem(number);
    if (killed && number === killAtItem) setTimeout(kill, killAfterMs);
  };
  witness.on('item', reach);
  reach(0);

  const result = await ended;
  // A dead run's last request may still be on its way, and must not fill the disk again.
  witness.off('item', reach);
  const hadBrowser = bundle === 'browser' && witness.heard.length > 0;
  if (result.wasKilled) lane.countKill(hadBrowser ? 'a run with a browser open' : 'a run');
  return result;
}

/** Wrong from the start or not, it then jumps one way and the other. */
function jumpingClock({ dice, count }) {
  count('processes with a jumping clock');
  const farMs = dice.pick([-1, 1]) * dice.pick([DAY_MS / 24, 7 * DAY_MS, 400 * DAY_MS]);
  const firstJumpMs = dice.between(50, 600);
  return [
    [0, dice.pick([0, -farMs])],
    [firstJumpMs, farMs],
    [firstJumpMs + dice.between(50, 1000), dice.pick([0, -farMs])],
  ];
}
