import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadBundle } from '../../lib/flow/bundle.ts';
import { md, workspace } from '../support/workspace.ts';
import { assertFindings, assertValid } from './support.ts';

const FLOW = '### Wait (logic.delay)\n- seconds: ${config.pause}';

async function bundleOf(files, configFile) {
  const space = workspace(files);
  const { bundle, findings } = await loadBundle(space.root, configFile && space.path(configFile));
  assert.equal(findings, []);
  return bundle;
}

const asWindowsSaves = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

test('a config is found in each of its places, also as Windows saves it', async () => {
  const texts = {
    yaml: 'branch: 0012\nid: 1234567890123456789\nnote: |\n  a\n  b\n',
    json: '{\n"branch": "0012", "id": 1234567890123456789, "note": "a\\nb\\n"}\n',
  };
  for (const file of ['config/config.yaml', 'config/config.json', 'config.yaml', 'config.json']) {
    const { config } = await bundleOf({ [file]: asWindowsSaves(texts[file.slice(-4)]) });
    assert.equal(config, { branch: '0012', id: '1234567890123456789', note: 'a\nb\n' }, file);
  }
  assert.equal((await bundleOf({ 'config.yml': '# nothing yet\n' })).config, {});
  assert.equal((await bundleOf({ 'Config/Config.YAML': 'a: 1' })).config, { a: 1 });
});

test('another config merges maps deeply and replaces lists', async () => {
  const files = {
    'config.yaml': 'a: {b: 1, c: [1, 2]}',
    'night.json': '{"a": {"c": [3]}, "d": 4}',
  };
  assert.equal((await bundleOf(files, 'night.json')).config, { a: { b: 1, c: [3] }, d: 4 });
});

test('.env is read as people write it, and the environment wins', async () => {
  const text = md`
    export A=1
    # a comment
    B=x # why
    C=p#q
    D=k=v
      E = " a # b\\n\\"c\\"" # why
    F='\\n$HOME'
    G=
    H="one
    two"
    PATH=mine
  `;
  const expected = { A: '1', B: 'x', C: 'p#q', D: 'k=v', E: ' a # b\n"c"', F: '\\n$HOME', G: '' };
  for (const saved of [text, asWindowsSaves(text)]) {
    const { dotenv, env } = await bundleOf({ '.env': saved });
    assert.equal(dotenv, { ...expected, H: 'one\ntwo', PATH: 'mine' });
    assert.equal([env.A, env.PATH], ['1', process.env.PATH]);
  }
});

test('a folder named .env, as a Python environment may be, is left alone', async () => {
  assert.equal((await bundleOf({ '.env/pyvenv.cfg': '' })).dotenv, {});
});

test('two configs are an error', () =>
  assertFindings(
    FLOW,
    md`
      error: there is more than one config: config/config.yaml, config.json
        config/config.yaml
        help: keep only one
      bundle: 1 error
    `,
    { 'config/config.yaml': '', 'config.json': '{}' },
  ));

test('broken JSON and .env give their line and none of their text', () =>
  assertFindings(
    FLOW,
    md`
      error: config.json is not valid JSON near line 3
        config.json:3
        help: Look for a missing or extra comma, a comment, or text without double quotes.
      error: this line of .env is not NAME=value
        .env:2
        help: start a comment with #
      error: a quoted value in .env does not end with its quote
        .env:3
        help: close the quote at the end of the value, or wrap it in the other kind of quote
      bundle: 3 errors
    `,
    {
      'config.json': '{\n"user": "me",\n"password": hunter2,\n"pause": 1\n}',
      '.env': 'A=1\nhunter2\nB="hunter"2\n',
    },
  ));

test("Kinenix's own settings are checked, without showing a value", () =>
  assertFindings(
    FLOW,
    md`
      error: 'keep_logs' must be a length of time with its unit, such as 90m, 26h, 30d or 2w
        config.yaml
      error: 'expect_every' must be a length of time with its unit, such as 90m, 26h, 30d or 2w
        config.yaml
      error: 'redact' must be a list of names, such as ["citizen_id", "salary"]
        config.yaml
      error: 'redact_contacts' must be true or false
        config.yaml
      error: 'error_dir' must be a path whose #{...} are valid expressions
        config.yaml
      warning: a #{env.NAME} under 'erp' stays text, since a config is never evaluated
        config.yaml
        help: write the #{env.NAME} in the flow, where it is needed
      bundle: 5 errors, 1 warning
    `,
    {
      'config.yaml': md`
        pause: 1
        keep_logs: 30
        expect_every: daily
        redact: salary
        redact_contacts: never
        error_dir: ./#{run.id
        erp:
          password: #{env.ERP_PASSWORD}
      `,
    },
  ));

test('error_dir may read only what exists', async () => {
  const config = (name) => ({
    'config.yaml': `pause: 1\nerror_dir: ./\${env.HOME}/\${${name}.id}`,
  });
  await assertValid(FLOW, config('run'));
  const expected = md`
    error: 'error_dir' reads a variable that nothing sets
      config.yaml
      help: did you mean 'run'?
    bundle: 1 error
  `;
  await assertFindings(FLOW, expected, config('rn'));
});

test.run();
