import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseYaml } from '../../lib/core/yaml.ts';

function errorOf(text) {
  try {
    parseYaml(text, 'a.yaml');
  } catch (error) {
    return error;
  }
  assert.unreachable(`accepted: ${text}`);
}

test('numbers, switches and empty values get their types', () => {
  assert.equal(parseYaml('[12, -1.50, 0, .5, true, False, null, ~, "7"]', 'a.yaml'), [
    12,
    -1.5,
    0,
    0.5,
    true,
    false,
    null,
    null,
    '7',
  ]);
});

test('what a number would change stays text', () => {
  const texts = '0012 0812345678 +66812345678 1234567890123456789 12e45 0x1F .inf 2027-01-04 NO';
  for (const text of texts.split(' ')) {
    assert.equal(parseYaml(`${text}: ${text}`, 'a.yaml'), { [text]: text });
  }
});

test('anchors and merge keys work', () => {
  assert.equal(parseYaml('a: &base {x: 1}\nb:\n  <<: *base\n  y: 2', 'a.yaml').b, { x: 1, y: 2 });
});

test('an error names the file and the line, and quotes nothing', () => {
  const lines = [
    'b: *hunter2',
    'b: &hunter2',
    'b: !hunter2',
    'b: @hunter2',
    'b: hunter2: x',
    '\u00a0b: 1',
  ];
  for (const line of [...lines, 'a: hunter2', 'b: "hunter2\\q"', 'b: &hunter2 [*hunter2]']) {
    const error = errorOf(`a: 1\n${line}\n`);
    assert.equal(error.place, { file: 'a.yaml', line: 2 }, line);
    assert.match(error.message, 'a.yaml is not valid YAML at line 2: ');
    assert.not.match(`${error.message} ${error.fix}`, 'hunter2');
  }
});

test('aliases that would expand without end are refused', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`);
  assert.match(errorOf(['k0: &k0 [x]', ...levels].join('\n')).message, 'aliases');
});

test.run();
