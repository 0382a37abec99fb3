import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fail, flow, loop, show, step } from '../support/flow-text.ts';
import { outputsOf, stepNamed } from '../support/trace.ts';
import { runFlow } from '../support/workspace.ts';

const append = (target, item, keys = {}) => step('Add', 'logic.append', { target, item, ...keys });

test('a loop takes a list, a count, a lone value or nothing', async () => {
  const seen = show('Seen', '${item_index}:${item}');
  const run = await runFlow(
    flow({
      variables: { nothing: null },
      steps: [
        loop('List', { items: ['a', 'b'] }, seen),
        loop('Count', { times: 2 }, seen),
        loop('Lone', { items: 'only' }, seen),
        loop('None', { items: '${nothing}' }, seen),
      ],
    }),
  );
  assert.equal(outputsOf(run, 'Seen'), ['0:a', '1:b', '0:1', '1:2', '0:only']);
  assert.equal(run.log.items, { total: 5, done: 5, failed: 0 });
});

test('break and next act on the innermost loop, and the outer item comes back', async () => {
  const inner = loop(
    'Inner',
    { times: 4 },
    step('Next', 'logic.next', { condition: '${item} == 1' }),
    step('If', 'logic.if', {
      condition: '${item} == 3',
      'Sub-steps': [step('Break', 'logic.break')],
    }),
    show('Seen', '${item}'),
  );
  const run = await runFlow(
    flow({ steps: [loop('Outer', { items: ['a', 'b'] }, inner, show('Seen', '${item}'))] }),
  );
  assert.equal(outputsOf(run, 'Seen'), [2, 'a', 2, 'b']);
  assert.equal(run.log.items, { total: 2, done: 2, failed: 0 });
});

test('steps record their innermost loop, by label or by the first three fields', async () => {
  const items = [{ id: 'R1', parts: [1], brand: 'HONDA', year: 2020, note: 'x' }];
  const run = await runFlow(
    flow({
      steps: [
        loop('Labelled', { items, item_label: '${item.id}/${item.year}' }, show('A')),
        loop('Plain', { items }, show('B'), loop('Inner', { items: ['x', 'y'] }, show('C'))),
        loop('Broken', { items, item_label: '${item.missing}' }, show('D')),
      ],
    }),
  );
  assert.equal(stepNamed(run, 'A').loop, { index: 1, of: 1, item: 'R1/2020' });
  assert.is(stepNamed(run, 'B').loop.item, 'R1 HONDA 2020');
  assert.equal(stepNamed(run, 'C').loop, { index: 2, of: 2, item: 'y' });
  assert.is(stepNamed(run, 'D').loop.item, 'R1 HONDA 2020');
  assert.is(stepNamed(run, 'Labelled').loop, null);
});

test('work items are the passes of the outermost labelled loops', async () => {
  const lines = loop('Lines', { times: 5, item_var: 'line', item_label: '${line}' }, show('Line'));
  const orders = loop(
    'Orders',
    { times: 3, item_label: '${file} ${item}' },
    lines,
    fail('Check', { condition: '${file} == b and ${item} == 2' }),
  );
  const run = await runFlow(
    flow({ steps: [loop('Files', { items: ['a', 'b'], item_var: 'file' }, orders)] }),
  );
  assert.equal(run.log.items, { total: 6, done: 4, failed: 1 });
  assert.match(run.log.report_md, '- Items: 4 of 6 done, 1 failed, 1 not reached');
});

test('appending to one list changes no other', async () => {
  const run = await runFlow(
    flow({
      steps: [
        append('a', 1),
        step('Copy', 'logic.set_variable', { name: 'b', value: '${a}' }),
        step('Wrap', 'logic.set_variable', { name: 'c', value: { list: '${a}' } }),
        append('a', 2),
        append('b', [3, 4], { extend: true }),
        append('a', '${a}'),
        loop('Grow', { items: '${b}' }, append('b', 0)),
        show('All', '${a} ${b} ${c}'),
      ],
    }),
  );
  assert.is(stepNamed(run, 'All').output, '[1,2,[1,2]] [1,3,4,0,0,0] {"list":[1]}');
});

test('appending to what is no list fails', async () => {
  const run = await runFlow(flow({ variables: { total: 5 }, steps: [append('total', 1)] }));
  assert.is(run.steps[0].error_message, "cannot append to 'total': it holds 5");
});

test('the report lists ten failures, the stopping one among them, and counts the rest', async () => {
  const run = await runFlow(
    flow({
      steps: [loop('Each', { times: 14 }, fail('Try', { on_error: 'continue' })), fail('End')],
    }),
  );
  const lines = run.log.report_md.trim().split('\n');
  assert.is(lines.filter((line) => line.startsWith('- Failed:')).length, 10);
  assert.match(lines.at(-2), '"End"');
  assert.is(lines.at(-1), '- And 5 more failures');
});

test.run();
