import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LIMITS } from '../lib/core/limits.ts';
import { ROOT } from './support/workspace.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const commandsPage = read('docs/commands.md');

test('the manual states every limit, with its value', () => {
  const rows = commandsPage.split('## Limits')[1].matchAll(/^\| `(\w+)` \| ([\d,]+)( Mi)?/gm);
  const stated = [...rows].map(([, name, digits, mebi]) => [
    name,
    Number(digits.replaceAll(',', '')) * (mebi ? 1024 * 1024 : 1),
  ]);
  assert.equal(Object.fromEntries(stated), { ...LIMITS });
});

test('the manual lists every KINENIX_ setting that the code reads, and no other', () => {
  const source = globSync('{bin,lib}/**/*.ts', { cwd: ROOT }).map(read).join('\n');
  const namesIn = (text, pattern) => [...new Set(text.match(pattern))].sort();
  assert.equal(
    namesIn(commandsPage, /(?<=^\| `)KINENIX_\w+/gm),
    namesIn(source, /(?<=env\.)KINENIX_\w+/g),
  );
});

test('every link between pages leads somewhere', () => {
  const pages = globSync(['*.md', 'docs/*.md', 'docs/deploy/*.md'], { cwd: ROOT });
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(
        ([, path, anchor]) => !leadsSomewhere(path ? join(dirname(page), path) : page, anchor),
      )
      .map(([link]) => `${page}: ${link}`),
  );
  assert.equal(broken, []);
});

function leadsSomewhere(file, anchor) {
  if (!existsSync(join(ROOT, file))) return false;
  if (!anchor) return true;
  const headings = read(file).match(/(?<=^#+ ).*/gm);
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  return headings.map(slug).includes(anchor);
}

test.run();
