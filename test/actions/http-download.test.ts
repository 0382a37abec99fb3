import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LIMITS } from '../../lib/core/limits.ts';
import { stepText, tryEach } from '../support/steps.ts';
import { cutShort, redirect, reply, stalled, webServer } from '../support/web-server.ts';
import { eventually, workspace } from '../support/workspace.ts';

test('a download is saved byte for byte, in a folder made for it', async () => {
  const content = randomBytes(3_000_000);
  const archive = gzipSync('a,b');
  const { origin } = await webServer({
    '/latest': redirect(302, Buffer.from('/ราคา').toString('latin1')),
    [encodeURI('/ราคา')]: reply(200, content),
    '/packed': reply(200, archive, { 'content-encoding': 'gzip' }),
  });
  const [{ result, space }, ...packed] = await tryEach('http.download', [
    { url: `${origin}/latest`, target_path: './new/ราคา.bin' },
    { url: `${origin}/packed`, target_path: 'rows.csv' },
    { url: `${origin}/packed`, target_path: 'rows.csv.gz' },
  ]);

  const file_path = space.path('bundle/new/ราคา.bin');
  assert.equal(result, { status: 'downloaded', file_path, file_size: content.length });
  assert.ok(readFileSync(file_path).equals(content));
  assert.equal(
    packed.map(({ result }) => readFileSync(result.file_path)),
    [Buffer.from('a,b'), archive],
  );
});

test('a download that fails leaves the old file, and nothing beside it', async () => {
  const tooLarge = { 'content-length': LIMITS.downloadBytes + 1 };
  const { origin } = await webServer({
    '/cut': cutShort,
    '/stalled': stalled,
    '/unchanged': reply(304),
    '/huge': (response) => stalled(response.writeHead(200, tooLarge)),
    '/fine': reply(200, 'new'),
  });
  const from = (path) => ({ url: origin + path, target_path: 'in/prices.csv' });
  const cases = [
    from('/cut'),
    { ...from('/stalled'), timeout: 0.3 },
    from('/missing'),
    from('/unchanged'),
    from('/huge'),
    { ...from('/fine'), target_path: 'in' },
  ];
  const outcomes = await tryEach('http.download', cases, { files: { 'in/prices.csv': 'old' } });

  assert.equal(
    outcomes.map(({ error }) => error.name),
    ['ConnectionReset', 'NetworkTimeout', 'HttpError', 'HttpError', 'LimitExceeded', 'IsAFolder'],
  );
  const [{ space }] = outcomes;
  assert.equal(readdirSync(space.path('bundle/in')), ['prices.csv']);
  assert.is(space.read('bundle/in/prices.csv'), 'old');
});

test('a stop signal ends a download, and removes its half', async () => {
  const { origin } = await webServer({ '/': stalled });
  const step = stepText('http.download', { url: origin, target_path: 'in/a', timeout: 3600 });
  const space = workspace({ 'bundle/flow.md': `# Wait\n${step}`, 'bundle/in/a': 'old' });
  const { child, ended } = space.start(['run', 'bundle']);
  await eventually(() => readdirSync(space.path('bundle/in')).length === 2);
  child.kill('SIGTERM');
  assert.is((await ended).code, 130);
  assert.equal(readdirSync(space.path('bundle/in')), ['a']);
});

test.run();
