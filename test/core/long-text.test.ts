import * as fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { countIn, piecesOf, replaceIn } from '../../lib/core/long-text.ts';

const textOf = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom('a', 'b', '$', '&'), minLength, maxLength });

test('each agrees with split, on short texts and on long ones', () => {
  const cases = [
    textOf(0, 8),
    fc.constantFrom(1, 65_535, 65_536, 65_537),
    textOf(1, 2),
    textOf(0, 2),
  ];
  const agrees = fc.property(...cases, (unit, times, old, replacement) => {
    const text = unit.repeat(times);
    const pieces = text.split(old);
    assert.is(countIn(text, old), pieces.length - 1);
    assert.ok([...piecesOf(text, old)].join('|') === pieces.join('|'));
    assert.ok(replaceIn(text, old, replacement) === pieces.join(replacement));
  });
  fc.assert(agrees, { seed: 1, numRuns: 60 });
});

test.run();
