import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findFindings } from '../../lib/hub/morning/findings.ts';
import { localSource } from '../../lib/hub/query/local.ts';
import { DATABASE, runAt, spaceWith } from './night.ts';
import { failedStep, hoursAgo } from './records.ts';

/** The findings of one run, whose nth item fails as `trouble(n)` says. */
async function findingsOf(count, trouble) {
  const failure = (n, fields) => {
    const { item = `R${n}`, message = 'it broke', step, ...facts } = trouble(n);
    const where = {
      ...fields,
      loop: { index: n, of: count, item },
      error_message: message,
      ...step,
    };
    return failedStep(n, where, { handled: 'next_item', ...facts });
  };
  const space = spaceWith([['rpi4', runAt(hoursAgo(1), {}, ...Array(count).fill(failure))]]);
  return findFindings(localSource(space.path(DATABASE)), { view: 'v_failures' });
}

const sizes = ({ findings }) => findings.map(({ wordings }) => wordings.map((each) => each.count));
const name = (n) =>
  [...String(n)]
    .map((digit) => 'bcdfghjklm'[digit])
    .join('a')
    .padEnd(5, 'o');

const ONE_WORDING = {
  'a number': (n) => ({ message: `order ${n * 37} is closed, with ${n}.50 due` }),
  'quoted text': (n) => ({ message: `there's no option '${name(n)}' in #brand` }),
  'a path': (n) => ({ message: `no such file: in/${name(n)}.pdf` }),
  'a part of its label': (n) => ({ item: `R${n} ${name(n)}`, message: `${name(n)} has no policy` }),
  'its label, amid Thai': (n) => ({ item: name(n), message: `ไม่พบลูกค้า${name(n)}ในระบบ` }),
  'a value in its fix too': (n) => ({ suggested_fix: `Add '${name(n)}' to the list.` }),
};

for (const [what, trouble] of Object.entries(ONE_WORDING)) {
  test(`300 messages that each name ${what} are one finding, in one wording`, async () => {
    const found = await findingsOf(300, trouble);
    assert.equal(sizes(found), [[300]]);
    const [{ items, example, varies }] = found.findings;
    assert.equal(
      [items.length, items[0].loop_index, example.loop_index, varies],
      [300, 1, 1, true],
    );
  });
}

test('messages that name what no rule can see are still one finding', async () => {
  const { findings } = await findingsOf(300, (n) => ({ message: `${name(n)} has no policy` }));
  assert.equal(
    findings.map((finding) => finding.count),
    [300],
  );
});

test('a rare message is not hidden behind a common one', async () => {
  const found = await findingsOf(10, (n) => ({
    message: `GET /${n} answered ${n === 4 ? 500 : 503}`,
  }));
  assert.equal(sizes(found), [[9, 1]]);
  assert.is(found.findings[0].wordings[1].example.message, 'GET /4 answered 500');
});

test('another fix, kind of error, file or line is another finding', async () => {
  const odd = [
    { suggested_fix: 'Log in again.' },
    { exception: 'Timeout' },
    { step: { file: 'subflows/other.md' } },
    { step: { line: 50 } },
  ];
  assert.equal(sizes(await findingsOf(10, (n) => odd[n] ?? {})), [[7], [1], [1], [1]]);
  assert.equal(sizes(await findingsOf(10, (n) => (n === 3 ? odd[0] : {}))), [[9], [1]]);
});

test('fixes that all differ make a few findings, not 300', async () => {
  const found = await findingsOf(300, (n) => ({ suggested_fix: `Ring ${name(n)}` }));
  assert.equal(sizes(found), [[297], [1], [1], [1]]);
});

test('items that redaction made alike stay apart, and ignored failures are only counted', async () => {
  const { findings, ignoredCount } = await findingsOf(5, (n) => ({
    item: '[email]',
    handled: n > 3 ? 'ignored' : 'next_item',
  }));
  assert.equal([findings.length, findings[0].items.length, ignoredCount], [1, 3, 2]);
});

test('what stopped a run comes before what is merely large', async () => {
  const { findings } = await findingsOf(9, (n) => (n === 9 ? { handled: 'stopped' } : {}));
  assert.equal(
    findings.map((finding) => finding.count),
    [1, 8],
  );
});

test.run();
