import { writeXlsx } from 'hucre/xlsx';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { actionSpace } from '../support/actions.ts';
import { mailServer } from '../support/mail-server.ts';
import { workspace } from '../support/workspace.ts';

async function salesReport() {
  const space = workspace({ 'send.yaml': 'email:\n  dry_run: false\n' });
  await space.kinenix(['init', 'bundle', '--example', 'sales-report']);
  return space;
}

/** Runs it with real mail, on its own workbook or on `rows`. */
async function mailedReport(rows = undefined) {
  const { env, mails } = await mailServer();
  const space = await salesReport();
  const sheets = [{ name: 'Sales', rows }];
  if (rows) space.write('bundle/input/sales.xlsx', await writeXlsx({ sheets }));
  const { code } = await space.run(['--config', 'send.yaml'], env);
  assert.is(mails.length, 1);
  return { code, mail: mails[0] };
}

test('it is valid, and runs with no mail server', async () => {
  const space = await salesReport();
  assert.is((await space.kinenix(['validate', 'bundle'])).code, 0);
  const { code, steps } = await space.run();
  assert.equal([code, steps.at(-1).output.status], [0, 'simulated']);
  assert.match(steps.at(-1).output.body, '10 orders came to');
});

test('it mails the totals, as text and as a workbook', async () => {
  const { code, mail } = await mailedReport();
  assert.equal([code, mail.recipients], [0, ['sales-team@example.com']]);
  assert.is(mail.headers.subject, 'Sales up to 25 December 2026');
  assert.equal(mail.text.split('\n'), [
    '10 orders came to 17181.25 THB.',
    '',
    'Bangkok: 5980.5 THB',
    'Chiang Mai: 3320.75 THB',
    'Phuket: 7880 THB',
  ]);
  assert.equal(
    await actionSpace(mail.files).act('excel.read', { file_path: 'sales-2026-12-25.xlsx' }),
    [
      { Branch: 'Phuket', Amount: 7880 },
      { Branch: 'Bangkok', Amount: 5980.5 },
      { Branch: 'Chiang Mai', Amount: 3320.75 },
    ],
  );
});

test('a branch typed in two ways is counted once', async () => {
  const { mail } = await mailedReport([
    ['Date', 'Branch', 'Amount'],
    ['2027-01-02', 'Phuket', 1],
    ['2027-01-01', 'phuket ', 2],
  ]);
  assert.is(mail.text, '2 orders came to 3 THB.\n\nPhuket: 3 THB');
});

test('an empty workbook is mailed as a failure', async () => {
  const { code, mail } = await mailedReport([['Date', 'Branch', 'Amount']]);
  assert.equal([code, mail.headers.subject], [3, 'Sales report failed at Stop When Empty']);
  assert.match(mail.text, 'sales.xlsx has no rows');
});

test.run();
