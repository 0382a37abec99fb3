import { hash } from 'node:crypto';

/** Choices that depend on the seed alone. Each machine has its own, so that timing changes none. */
export function diceFor(seed) {
  let throws = 0;
  const fraction = () => hash('sha256', `${seed} ${throws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (share) => fraction() < share,
    pick: (choices) => choices[between(0, choices.length - 1)],
  };
}
