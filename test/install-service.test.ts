import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { KINENIX, ROOT, workspace } from './support/workspace.ts';

const UNIT = 'etc/systemd/system/kinenix-hub.service';
const ENABLED = 'etc/systemd/system/multi-user.target.wants/*';

/** DESTDIR keeps everything inside the workspace, away from this machine's systemd. */
function make(space, ...args) {
  const env = { PATH: process.env.PATH, SUDO_USER: userInfo().username };
  return spawnSync('make', ['-s', ...args, `DESTDIR=${space.root}`], {
    cwd: ROOT,
    env,
    encoding: 'utf8',
  });
}

test("the unit runs as the invoking user on that user's KINENIX_HOME, and is enabled", () => {
  const space = workspace();
  for (let round = 0; round < 2; round++) assert.is(make(space, 'install-service').status, 0);

  const { username, homedir } = userInfo();
  assert.match(
    space.read(UNIT),
    `User=${username}\nEnvironment="KINENIX_HOME=${homedir}/.kinenix"`,
  );
  assert.is(space.find(ENABLED).length, 1);
  assert.is(statSync(space.path(homedir, '.kinenix')).mode & 0o777, 0o700);
});

test('it passes systemd-analyze verify, with options and a space in the path', () => {
  const space = workspace();
  make(space, 'install-service', 'KINENIX_HOME=/srv/my hub', 'SERVE_ARGS=--port 9000');
  assert.match(space.read(UNIT), `ExecStart="${KINENIX}" hub serve --port 9000\n`);

  const verdict = spawnSync('systemd-analyze', ['verify', space.path(UNIT)], { encoding: 'utf8' });
  if (verdict.error?.code === 'ENOENT') return console.log('not verified: no systemd-analyze here');
  assert.is(verdict.status, 0);
  assert.not.match(verdict.stderr, 'kinenix-hub');
});

test('a path that systemd would read as syntax is refused', () => {
  const space = workspace();
  assert.match(make(space, 'install-service', 'KINENIX_HOME=/srv/100%').stderr, 'cannot hold');
  assert.equal(space.find(UNIT), []);
});

test('uninstall removes the unit and leaves the data', () => {
  const space = workspace({ 'data/hub.db': 'runs' });
  make(space, 'install-service', 'KINENIX_HOME=/data');
  assert.is(make(space, 'uninstall', `PREFIX=${space.root}`).status, 0);
  assert.equal([...space.find(UNIT), ...space.find(ENABLED)], []);
  assert.is(space.read('data/hub.db'), 'runs');
});

test.run();
