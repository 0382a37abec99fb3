// Preloaded into a process under test. FAKE_CLOCK is a list of [fromMs, offsetMs]: that long after
// the process started, its wall clock jumps to that far from the true time.
const fs = require('node:fs');

const jumps = JSON.parse(process.env.FAKE_CLOCK);
const offsetMs = () => jumps.findLast(([fromMs]) => fromMs <= performance.now())?.[1] ?? 0;

const trueNow = Date.now;
Date.now = () => trueNow() + offsetMs();
globalThis.Date = new Proxy(Date, {
  construct: (TrueDate, given) => new TrueDate(...(given.length > 0 ? given : [Date.now()])),
});

// A machine dates its files by the same clock.
const trueStat = fs.statSync;
fs.statSync = (...given) => {
  const stats = trueStat(...given);
  if (typeof stats?.mtimeMs === 'number') stats.mtimeMs += offsetMs();
  return stats;
};
