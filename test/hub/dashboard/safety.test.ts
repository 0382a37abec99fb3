import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { startHub, WITH_KEY, WITH_LOGIN } from '../../support/hub.ts';
import { reply, webServer } from '../../support/web-server.ts';
import { eventually } from '../../support/workspace.ts';
import { runAt, spaceWith } from '../night.ts';
import { failedStep, hoursAgo, liveBatch } from '../records.ts';
import { launchChromium, openTab } from './browser.ts';

const MARKUP = `"'></textarea></title></svg><blink a=b>&amp;</blink>`;
const marked = (...keys) => Object.fromEntries(keys.map((key) => [key, MARKUP]));

const position = {
  ...marked('step_name', 'action', 'file', 'path', 'subflow', 'error_message', 'output'),
  loop: { index: 1, of: 1, item: MARKUP },
};
const facts = marked('exception', 'root_cause', 'suggested_fix', 'screenshot', 'page_url');
const header = {
  ...marked('flow_name', 'kinenix_version'),
  items: { total: 1, done: 0, failed: 1 },
};
const failure = (seq, fields) => failedStep(seq, { ...fields, ...position }, facts);

const hub = await startHub({
  space: spaceWith([
    [MARKUP, runAt(hoursAgo(1), { ...header, run_id: MARKUP }, failure)],
    [MARKUP, liveBatch([], { ...header, current_step: failure(1) })],
  ]),
});
await hub.post('/api/v1/heartbeat', marked('worker_id', 'os_info', 'current_task', 'ram_usage'));
hub.select("UPDATE executions SET raw_log = 'never redacted'");
const browser = await launchChromium();

async function runSql(page, sql, button = 'Run') {
  await page.goto('/data');
  await page.fill('textarea', sql);
  await page.click(`button:text("${button}")`);
}

async function outcomeOf({ page, texts }, sql, button = 'Run') {
  await runSql(page, sql, button);
  await page.waitForSelector('#result, .problem');
  return (await texts('#result, .problem'))[0];
}

test('markup stays text on every page, wherever it was recorded or typed', async () => {
  await using tab = await openTab(browser, hub);
  const typed = encodeURIComponent(MARKUP);
  const paths = ['/', '/runs', '/workers', '/run?id=run-1', `/run?id=${typed}`, `/?flow=${typed}`];
  for (const path of [...paths, `/runs?worker=${typed}`, `/runs?since=${typed}`]) {
    await tab.page.goto(path);
    assert.is(await tab.page.locator('blink, [a]').count(), 0, path);
    assert.ok((await tab.texts('main'))[0].includes(MARKUP), path);
  }
  await tab.page.goto(`/data?sql=${typed}`);
  assert.is(await tab.page.inputValue('textarea'), MARKUP);
  const sql = 'SELECT message AS "<blink>" FROM v_failures';
  assert.is(await outcomeOf(tab, sql), `1 row <blink> ${MARKUP}`);
});

test('no page opens without the login, nor with the API key', async () => {
  for (const path of ['/', '/runs', '/run?id=run-1', '/workers', '/data']) {
    assert.is((await hub.get(path, {})).status, 401);
    assert.is((await hub.get(path, WITH_KEY)).status, 401);
  }
  assert.is((await hub.post('/data', 'sql=SELECT+1', WITH_KEY)).status, 401);
});

test('the query box only reads, and not the old logs; a refusal keeps what was typed', async () => {
  await using tab = await openTab(browser, hub);
  assert.match(await outcomeOf(tab, 'DELETE FROM executions'), 'read-only');
  assert.is(await tab.page.inputValue('textarea'), 'DELETE FROM executions');
  assert.match(
    await outcomeOf(tab, 'SELECT 1; SELECT 2', 'Download CSV'),
    'more than one statement',
  );
  assert.is(await outcomeOf(tab, 'SELECT raw_log FROM executions'), '2 rows raw_log NULL NULL');
});

const NUMBERS = 'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

test('the page shows the first rows and says so, and the CSV has them all', async () => {
  await using tab = await openTab(browser, hub);
  const sql = `${NUMBERS} SELECT -i AS n, '=1+1' AS sum, 'ไทย, "a"' AS text FROM n LIMIT 20000`;
  assert.match(await outcomeOf(tab, sql), /^The first 200 rows .* There are more/);

  const [download] = await Promise.all([
    tab.page.waitForEvent('download'),
    runSql(tab.page, sql, 'Download CSV'),
  ]);
  const lines = readFileSync(await download.path(), 'utf8').split('\n');
  assert.equal(lines.slice(0, 2), ['\uFEFFn,sum,text', `-1,'=1+1,"ไทย, ""a"""`]);
  assert.is(lines.length, 20_002);
});

async function postForm(fields, signal) {
  const [, token] = /name="token" value="(\w+)"/.exec(await (await hub.get('/data')).text());
  const body = new URLSearchParams({ token, ...fields });
  return fetch(`${hub.url}/data`, { method: 'POST', headers: WITH_LOGIN, body, signal });
}

test('a download that fails midway is broken off, not passed as whole', async () => {
  const sql = `${NUMBERS} SELECT iif(i < 50000, i, json('{')) FROM n`;
  const response = await postForm({ sql, format: 'csv' });
  assert.is(response.status, 200);
  assert.is(await response.text().catch(() => 'broken off'), 'broken off');
});

test('an endless query holds up no page, and ends when its asker leaves', async () => {
  const asker = new AbortController();
  const endless = postForm({ sql: `${NUMBERS} SELECT count(*) FROM n` }, asker.signal);
  const children = () =>
    readFileSync(`/proc/${hub.child.pid}/task/${hub.child.pid}/children`, 'utf8');
  await eventually(() => children() !== '');
  assert.is((await hub.get('/')).status, 200);
  assert.not.equal(children(), '');

  asker.abort();
  await endless.catch(() => {});
  await eventually(() => children() === '', 8000);
});

test('another site can link to the dashboard, but runs no query and embeds no page', async () => {
  const page = `
    <a href="${hub.url}/data?sql=SELECT+1">link</a>
    <form method="post" action="${hub.url}/data"><button name="sql" value="SELECT 1">form</button></form>
    <form method="post" enctype="text/plain" action="${hub.url}/api/v1/query">
      <button name='{"sql": "SELECT 1' value='1"}'>api</button>
    </form>
    <iframe src="${hub.url}/runs"></iframe>`;
  const site = await webServer({ '/': reply(200, page, { 'content-type': 'text/html' }) });
  await using tab = await openTab(browser, hub);
  await tab.page.goto('/');

  for (const [name, status] of Object.entries({ link: 200, form: 403, api: 403 })) {
    await tab.page.goto(site.origin);
    assert.is(await tab.page.frames()[1].locator('h1:text("Runs")').count(), 0);
    const [response] = await Promise.all([
      tab.page.waitForNavigation(),
      tab.page.click(`text=${name}`),
    ]);
    assert.is(response.status(), status, name);
    assert.equal(await tab.texts('#result'), []);
  }
  assert.match(hub.output.stdout, 'GET /runs 403');
});

test.after(() => Promise.all([browser.close(), hub.stop()]));

test.run();
