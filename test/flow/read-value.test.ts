import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { flowOf, parse } from './support.ts';

const step = (action, key, typed) => `### Step (${action})\n- **${key}:** ${typed}\n`;

function assertReads(action, key, cases) {
  for (const [typed, expected] of cases) {
    assert.equal(flowOf(step(action, key, typed)).steps[0].parameters[key], expected, typed);
  }
}

const asTyped = (...texts) => texts.map((text) => [text, text]);

test('a value gets the type that it looks like', () => {
  assertReads('logic.set_variable', 'value', [
    ['true', true],
    ['`False`', false],
    ['null', null],
    ['None', null],
    ['', null],
    ['-1.50', -1.5],
    ['9007199254740991', 9007199254740991],
    ['[1, "a", {"b": null}]', [1, 'a', { b: null }]],
    ['`{"id": 1234567890123456789}`', { id: '1234567890123456789' }],
    ['{\n    "a": [1,\n 2],\n    "b": "x"\n  }', { a: [1, 2], b: 'x' }],
  ]);
});

test('what only resembles a number or JSON stays text', () => {
  const numbers = ['0012', '9007199254740993', '+66812345678', '1,200', '12e45', '1.2.3'];
  const brackets = ['[name=city]', '[data-a="1,2"]', '[URGENT] Call', '{name}', '[${id}] done'];
  assertReads('logic.set_variable', 'value', asTyped(...numbers, ...brackets));
});

test('quotes force text', () => {
  assertReads('logic.set_variable', 'value', [
    ['"12"', '12'],
    ["'true'", 'true'],
    ['""', ''],
    ['" a\\tb "', ' a\tb '],
    ['"C:\\data"', 'C:\\data'],
    [`'"Sign in"'`, '"Sign in"'],
    ...asTyped('"a" or "b"', '`a` or `b`'),
  ]);
});

test('a parameter that takes text gets it as typed', () => {
  const texts = ['1.50', 'None', 'true', '[1, 2]', '{"n": ${x}}', '5 # five', 'a <!-- b --> c'];
  assertReads('flow.fail', 'message', [...asTyped(...texts), ['`1.50`', '1.50'], ['"a"', 'a']]);
});

test('a trailing comment goes only after a keyword, a number or a boolean', () => {
  assertReads('logic.set_variable', 'value', [
    ['5  # five', 5],
    ['true #why', true],
    ...asTyped('#pin', 'Invoice #12', '12 #34', 'a # b'),
  ]);
  assertReads('logic.delay', 'seconds', [['${config.pause}  # slow site', '${config.pause}']]);
  assertReads('flow.fail', 'category', [['technical # retry it', 'technical']]);
  assertReads('logic.if', 'operator', [['>= # at least', '>=']]);
});

test('a bar opens a block of deeper lines, and is itself without any', () => {
  assertReads('flow.fail', 'message', [
    ['|\n    a\n\n      - b: 1\n    ```\n    <!-- c\n\n', 'a\n\n  - b: 1\n```\n<!-- c'],
    ['|\n  a\n  \tb\n\tc', 'a\n\tb\n  c'],
    ['|\n\n- **category:** business', '|'],
  ]);
  assertReads('flow.call', 'inputs', [['|\n  {"a":\n    1}', { a: 1 }]]);
});

test('a block of JSON as a payload is JSON, so that values stay inside their strings', () => {
  assertReads('http.request', 'payload', [
    ['|\n  {\n    "name": "${row.name}"\n  }', { name: '${row.name}' }],
    ['|\n  <order/>', '<order/>'],
  ]);
});

test('broken JSON is reported, never taken for text', () => {
  const broken = ['{"n": ${x}}', "{'a': 1}", '{a: 1}', '["a",]', '[a, b]', '[${a}]', '[1, 2'];
  for (const typed of [...broken, '[] # none yet', '[“a”]']) {
    const { findings } = parse(step('logic.set_variable', 'value', typed));
    assert.equal(
      findings.map(({ message }) => message),
      ['this value is not valid JSON'],
      typed,
    );
  }
});

test("a file's content is as typed, unless it is JSON", () => {
  assertReads('file.write_text', 'content', [
    ['1.50', '1.50'],
    ['None # kept', 'None # kept'],
    ['{"a": "${x}"}', { a: '${x}' }],
  ]);
});

test.run();
