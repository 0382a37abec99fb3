import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { conditionReferences, templateReferences } from '../../lib/expr/references.ts';
import { checkExamples } from './examples.ts';

function shown(references) {
  const marks = ({ optional, mayEndKey }) => (optional ? '?' : '') + (mayEndKey ? '~' : '');
  return references.map((reference) => reference.path.join('>') + marks(reference)).join(' ');
}

const check = (rows) => checkExamples((text) => shown(templateReferences(text)), rows);

test('a reference is a variable and the keys that are known', () => {
  check([
    ['plain $${a}', ''],
    ['${config.a.b} ${ชื่อ}', 'config>a>b ชื่อ'],
    ["${rows[0]['a.b']}", 'rows>0>a.b'],
    ['${config.models[req.model].x}', 'config>models req>model'],
    ['${first(rows).id + n}', 'rows n~'],
    ['${a - b * 2 > c or not d}', 'a b c d'],
    ['${default(upper(config.a), b)}', 'config>a? b'],
    ['${config.a is not empty}', 'config>a?'],
    ["${env.A + 1} ${env['B']} ${env[c]}", 'env>A env>B env c'],
  ]);
  const condition = "${config.a} is empty or '${b}' in [x, ${c.d}]";
  assert.is(shown(conditionReferences(condition)), 'config>a? b c>d');
});

test('what may be part of a key is left out', () => {
  check([
    ['${row.e-mail}', 'row'],
    ['${row.Days in Stock}', 'row'],
    ['${row.price - discount}', 'row discount~'],
    ['${row.Price - Net}', 'row'],
    ['${config.smtp-server.host}', 'config'],
    ['${row.Unit Price (THB)}', 'row>Unit Price (THB)'],
    ['${row.qty * config.rate}', 'row>qty config>rate'],
    ['${row.qty > least}', 'row>qty least'],
    ['${row.qty + len(rows)}', 'row>qty rows'],
    ['${row.a-env.B}', 'row env>B'],
  ]);
});

test('the parts of a hyphenated name say which whole they may belong to', () => {
  assert.equal(templateReferences('${order-id}'), [
    { path: ['order'], optional: false, partOf: ['order-id'] },
    { path: ['id'], optional: false, partOf: ['order-id'] },
  ]);
});

test('mistakes are found without any data', () => {
  check([
    ['${uper(a)}', /^UnknownFunction: unknown function 'uper'.*Did you mean 'upper'/],
    ['${length(a)}', /Did you mean 'len'/],
    ['${row.a + rund(b)}', /Did you mean 'round'/],
    ['${constructor(a)}', /^UnknownFunction/],
    ['${round()}', /cannot take 0 arguments.*round\(x, digits\?\)/],
    ['${default(a, b, c)}', /cannot take 3 arguments/],
    ["${where(a, 'b', 'iz', 1)}", /^UnknownOperator/],
    ["${a > '5'}", /Remove the quotes/],
    ["${where(a, 'b', '<', '31/12/2026')}", /'<' cannot order '31\/12\/2026'/],
    ['${a or 0}', /For a fallback write default/],
    ['${a +}', /^InvalidExpression/],
  ]);
});

test.run();
