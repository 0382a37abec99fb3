import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { KINENIX_VERSION } from '../../lib/core/package.ts';
import { dedent } from '../support/workspace.ts';
import { assertValid, validate } from './support.ts';

const requiring = (text) => `> Requires: ${text}\n### Wait (logic.delay)\n`;

test('a requirement that holds is accepted however it is typed', async () => {
  for (const text of [`kinenix>=${KINENIX_VERSION}`, '`Kinenix >= 0.2.0b4, <99`', '>0.2']) {
    await assertValid(requiring(text));
  }
});

test('a subflow for a newer Kinenix gets that one finding, and exit code 5', async () => {
  const { code, stderr } = await validate('### Call (flow.call)\n- flow: new\n- inputs: {"a": 1}', {
    'new.md': `${requiring('kinenix>=99.0')}### Try (logic.try)`,
  });
  const expected = dedent(`
    error: this flow requires kinenix>=99.0, but this is Kinenix ${KINENIX_VERSION}
      new.md:1
      1 | > Requires: kinenix>=99.0
      help: upgrade Kinenix on this machine
    bundle: 1 error
  `);
  assert.fixture(stderr, expected);
  assert.is(code, 5);
});

test('a requirement that no upgrade would meet is an invalid flow', async () => {
  const cases = { Chrome: 'cannot read the requirement', 'kinenix<1': 'this flow requires' };
  for (const [text, message] of Object.entries(cases)) {
    const { code, stderr } = await validate(requiring(text));
    assert.match(stderr, message);
    assert.is(code, 4);
  }
});

test.run();
