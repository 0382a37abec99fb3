import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { actionSpace } from '../support/actions.ts';
import { mailServer } from '../support/mail-server.ts';
import { md, runFlow } from '../support/workspace.ts';

const FLOW = md`
  # TIPH Quotes

  ## Steps
  ### 1. Email Start (\`email.send\`)
  - **subject:** TIPH started
  ### 2. Read Requests (\`csv.read\`)
  - **file_path:** ./requests.csv
  - **output_var:** requests
  ### 3. Open Form (\`web.open\`)
  - **url:** ./form.html
  - **headless:** true
  ### 4. Each Request (\`logic.loop\`)
  - **items:** #{requests}
  - **Sub-steps:**
    - Choose Brand (\`web.select_option\`):
      - **selector:** select
      - **text:** #{item.brand}
      - **timeout:** 2000
    - Keep Quote (\`file.write_text\`):
      - **path:** ./output/#{item.id}.txt
      - **content:** #{item.brand}
  ### 12. Email Complete (\`email.send\`)
  - **subject:** TIPH complete

  ## On Error
  ### 1. Capture Screen (\`web.screenshot\`)
  - **path:** ./output/error.png
  ### 2. Email Error (\`email.send\`)
  - **subject:** TIPH failed at #{error.step_name}
  - **body:** |
      #{error.message}

      Item: #{error.loop.item}
      Cause: #{error.root_cause}
  - **attachments:** ["./output/error.png"]

  ## Finally
  ### 1. Zip Output (\`file.zip\`)
  - **source:** ./output
  - **destination:** ./outbox/run.zip
  ### 2. Close Browser (\`web.close\`)
`;

async function runNight(files) {
  const { env, mails } = await mailServer();
  const bundle = {
    'config.yaml': 'email:\n  to: operations@example.test\n',
    'form.html': '<select><option>TOYOTA<option>MAZDA</select>',
    ...files,
  };
  const run = await runFlow(FLOW, { env, files: bundle });
  const cleanup = run.steps
    .filter(({ section }) => section !== 'steps')
    .map(({ step_name, status }) => `${step_name}: ${status}`);
  const subjects = mails.map(({ headers }) => headers.subject);
  return { ...run, cleanup, subjects, lastMail: mails.at(-1) };
}

async function unzipped(space) {
  const reader = actionSpace();
  await reader.act('file.unzip', { source: space.path('bundle/outbox/run.zip'), destination: 'x' });
  return reader.find('x/output/*').map((path) => path.slice('x/output/'.length));
}

test('a good night runs Finally alone', async () => {
  const { code, cleanup, subjects, space } = await runNight({
    'requests.csv': 'id,brand\nR1,MAZDA\n',
  });
  assert.equal([code, subjects], [0, ['TIPH started', 'TIPH complete']]);
  assert.equal(cleanup, ['Zip Output: success', 'Close Browser: success']);
  assert.equal(await unzipped(space), ['R1.txt']);
});

test('a failure on the page is mailed with its picture, item and cause', async () => {
  const { code, log, cleanup, subjects, lastMail, space } = await runNight({
    'requests.csv': 'id,brand\nR1,MAZDA\nR2,HONDA\n',
  });
  assert.equal([code, subjects], [1, ['TIPH started', 'TIPH failed at Choose Brand']]);
  assert.equal(cleanup, [
    'Capture Screen: success',
    'Email Error: success',
    'Zip Output: success',
    'Close Browser: success',
  ]);

  const { error_message, root_cause } = log.failure_details;
  assert.is(lastMail.text, `${error_message}\n\nItem: R2 HONDA\nCause: ${root_cause}`);
  const picture = lastMail.files['error.png'];
  assert.is(picture.toString('latin1', 1, 4), 'PNG');
  assert.ok(picture.equals(readFileSync(space.path('bundle/output/error.png'))));
  assert.equal(await unzipped(space), ['R1.txt', 'error.png']);
});

test("a failure before the browser opens is mailed, without an earlier night's picture", async () => {
  const { code, cleanup, subjects, lastMail, space } = await runNight({
    'output/error.png': 'old',
    'output/R0.txt': 'TOYOTA',
  });
  assert.equal([code, subjects], [1, ['TIPH started', 'TIPH failed at Read Requests']]);
  assert.equal(cleanup, [
    'Capture Screen: failed',
    'Email Error: success',
    'Zip Output: success',
    'Close Browser: success',
  ]);
  assert.equal(lastMail.files, {});
  assert.match(lastMail.text, /requests\.csv\n\nItem: ?\nCause: .+\n\nNot attached: .+error\.png$/);
  assert.equal(await unzipped(space), ['R0.txt']);
});

test('Finally works on a first night too, when nothing was ever written', async () => {
  const { code, log, cleanup, subjects } = await runNight({});
  assert.equal([code, log.failure_details.failed_step_name], [1, 'Read Requests']);
  assert.is(subjects.at(-1), 'TIPH failed at Read Requests');
  assert.equal(cleanup.slice(2), ['Zip Output: success', 'Close Browser: success']);
});

test.run();
