import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fail, flow, loop, show, step } from '../support/flow-text.ts';
import { stepNamed, trace } from '../support/trace.ts';
import { runFlow } from '../support/workspace.ts';

const status = show('Status', '${run.status}');

test('after success, Finally runs and On Error does not', async () => {
  const run = await runFlow(
    flow({ steps: [show('A', '${run.status}'), show('B')], onError: [show('E')], final: [status] }),
  );
  assert.is(run.code, 0);
  assert.equal(trace(run), ['A: success', 'B: success', 'Status: success']);
  assert.is(stepNamed(run, 'A').output, 'running');
  assert.is(stepNamed(run, 'Status').output, 'success');
  assert.is(run.log.is_completed, true);
  assert.is(run.log.failure_details, null);
});

test('a failure ends Steps; On Error and Finally run, and the run stays failed', async () => {
  const run = await runFlow(
    flow({ steps: [fail('A'), show('B')], onError: [show('E')], final: [status] }),
  );
  assert.is(run.code, 1);
  assert.equal(trace(run), ['A: stopped', 'E: success', 'Status: success']);
  assert.equal(
    run.steps.map(({ seq, section, step_id }) => [seq, section, step_id]),
    [
      [1, 'steps', 'step_1'],
      [2, 'on_error', 'on_error_1'],
      [3, 'finally', 'finally_1'],
    ],
  );
  assert.is(stepNamed(run, 'E').trigger_seq, 1);
  assert.is(stepNamed(run, 'Status').output, 'failed');
  assert.is(run.log.has_error, true);
});

test('a Business failure runs On Error and exits 3', async () => {
  const run = await runFlow(
    flow({
      steps: [step('Rule', 'flow.fail', { message: 'over budget' })],
      onError: [show('Type', '${error.type}')],
    }),
  );
  assert.is(run.code, 3);
  assert.is(stepNamed(run, 'Type').output, 'Business');
});

test('flow.return ends Steps from inside a loop, and Finally runs', async () => {
  const run = await runFlow(
    flow({
      steps: [loop('Each', { times: 3 }, step('Leave', 'flow.return')), show('Never')],
      final: [status],
    }),
  );
  assert.is(run.code, 0);
  assert.equal(trace(run), ['Leave: success', 'Each: success', 'Status: success']);
});

test('failures in On Error and Finally are recorded, and replace nothing', async () => {
  const run = await runFlow(
    flow({
      steps: [fail('First')],
      onError: [loop('Each', { times: 2 }, fail('Second')), show('E', '${error.message}')],
      final: [fail('Third'), show('F', '${error.message}')],
    }),
  );
  assert.equal(trace(run), [
    'First: stopped',
    'Second: continued',
    'Second: continued',
    'Each: success',
    'E: success',
    'Third: stopped',
    'F: success',
  ]);
  assert.is(stepNamed(run, 'E').output, 'First broke');
  assert.is(stepNamed(run, 'F').output, 'First broke');
  assert.is(run.log.failure_details.failed_step_name, 'First');
  assert.is(run.log.items, null);
});

test('a failure in Finally fails the run without starting On Error', async () => {
  const run = await runFlow(
    flow({ steps: [show('A')], onError: [show('E')], final: [fail('Zip'), status] }),
  );
  assert.is(run.code, 1);
  assert.equal(trace(run), ['A: success', 'Zip: stopped', 'Status: success']);
  assert.is(stepNamed(run, 'Status').output, 'failed');
  assert.is(run.log.failure_details.section, 'finally');
  assert.match(run.log.report_md, '"Zip" in Finally');
  assert.match(run.stderr, '"Zip" failed in Finally');
});

test('a failure in Finally that its own on_error handles leaves the run successful', async () => {
  const run = await runFlow(
    flow({
      steps: [show('A')],
      final: [
        fail('Own', { on_error: 'continue' }),
        loop('Each', { times: 2, on_error: 'continue' }, fail('Inner')),
      ],
    }),
  );
  assert.is(run.code, 0);
  assert.equal(trace(run), ['A: success', 'Own: continued', 'Inner: continued', 'Each: continued']);
  assert.is(run.log.failure_count, 2);
});

test('a missing key fails a step in Steps, and is empty in On Error and Finally', async () => {
  const run = await runFlow(
    flow({
      variables: { row: { Amount: 1 } },
      steps: [show('Read', '${row.Amout}')],
      onError: [show('E', '<${row.Amout}${error.loop.item}>')],
      final: [show('F', '<${env.UNSET_NAME}>')],
    }),
  );
  assert.match(stepNamed(run, 'Read').error_message, 'Amout');
  assert.is(stepNamed(run, 'E').output, '<>');
  assert.is(stepNamed(run, 'F').output, '<>');
});

test('a false condition skips a step before its parameters are evaluated', async () => {
  const run = await runFlow(
    flow({
      variables: { kept: 'old', zero: 0 },
      steps: [
        show('Skipped', '${1 / zero}', { condition: '${zero} > 0', output_var: 'kept' }),
        show('Kept', '${kept}'),
      ],
    }),
  );
  assert.equal(trace(run), ['Skipped: skipped', 'Kept: success']);
  assert.equal(run.steps[0].output, { skipped_reason: 'condition is false: ${zero} > 0' });
  assert.is(run.steps[1].output, 'old');
});

test('logic.if picks a branch by its condition or its comparison', async () => {
  const branches = { 'Sub-steps': [show('Then')], 'Else-steps': [show('Else')] };
  const run = await runFlow(
    flow({
      steps: [
        step('One', 'logic.if', { condition: '1 > 2', ...branches }),
        step('Two', 'logic.if', { left: 3, operator: 'greater_than', right: 2, ...branches }),
      ],
    }),
  );
  assert.equal(
    run.steps.map(({ path }) => path),
    ['Main > One > Else', 'Main > One', 'Main > Two > Then', 'Main > Two'],
  );
});

test('a variable that cannot be evaluated fails the run, and On Error still runs', async () => {
  const run = await runFlow(
    flow({ variables: { key: '${env.UNSET_NAME}' }, steps: [show('A')], onError: [show('E')] }),
  );
  assert.is(run.code, 1);
  assert.equal(trace(run), ['Variables: stopped', 'E: success']);
});

test('${run} describes the run, and its log holds the steps so far', async () => {
  const run = await runFlow(
    flow({
      steps: [show('Run', ['${run.id}', '${run.flow}', '${run.started}'])],
      final: [
        step('Read', 'file.read_text', { path: '${run.log_path}', output_var: 'log' }),
        show('Has', "${contains(log, 'step_1')}"),
      ],
    }),
  );
  assert.equal(run.steps[0].output, [run.log.run_id, 'Main', run.log.start_time]);
  assert.is(stepNamed(run, 'Has').output, true);
});

test.run();
