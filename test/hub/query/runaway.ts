import { readdirSync, readFileSync } from 'node:fs';

export const NUMBERS =
  'WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers)';
export const ENDLESS = `${NUMBERS} SELECT count(*) FROM numbers`;

function stateAndParent(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  } catch {
    return [];
  }
}

export const isAlive = (pid) => !['Z', undefined].includes(stateAndParent(pid)[0]);

export const childrenOf = (pid) =>
  readdirSync('/proc').filter((other) => stateAndParent(other)[1] === `${pid}` && isAlive(other));
