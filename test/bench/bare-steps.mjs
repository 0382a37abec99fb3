// Writes the log lines and the Hub's rows of a run of logic steps, and does nothing else.
import { openSync, readFileSync, writeSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';

const STEPS_PER_COMMIT = 1000;

const [count, sampleLine, logPath, databasePath] = process.argv.slice(2);
const sample = JSON.parse(sampleLine);
const log = openSync(logPath, 'w');
const db = new DatabaseSync(databasePath);
db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
db.exec(readFileSync(new URL('../../sql/100_tables.sql', import.meta.url), 'utf8'));
const insert = db.prepare('INSERT INTO step_results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');

db.exec('BEGIN');
for (let seq = 1; seq <= Number(count); seq++) {
  const time = new Date().toISOString();
  const loop = { ...sample.loop, index: seq, item: String(seq) };
  const step = { ...sample, seq, loop, start_time: time, end_time: time, output: seq * 2 };
  writeSync(log, `${JSON.stringify(step)}\n`);

  const { section, step_id, step_name, action, status, file, line, path, output } = step;
  const details = JSON.stringify({ v: 1, file, line, path, loop, retries: 0, output });
  insert.run('run', seq, section, step_id, step_name, action, status, time, 0, details);
  if (seq % STEPS_PER_COMMIT === 0) db.exec('COMMIT; BEGIN');
}
db.exec('COMMIT');
console.log(db.prepare('SELECT count(*) AS rows FROM step_results').get().rows);
