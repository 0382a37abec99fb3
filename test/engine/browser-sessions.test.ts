import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { call, fail, flow, loop, show, step } from '../support/flow-text.ts';
import { outputsOf, stepNamed } from '../support/trace.ts';
import { runFlow } from '../support/workspace.ts';

const PAGES = { 'a.html': '<title>A</title><h1>a</h1>', 'b.html': '<title>B</title><h1>b</h1>' };

const goto = (url) => step('Go', 'web.goto', { url, headless: true });
const read = step('Read', 'web.get_text', { selector: 'h1', on_error: 'ignore' });
const close = step('Close', 'web.close');

test("the caller goes on at the subflow's page, which cannot close the caller's browser", async () => {
  const run = await runFlow(
    flow({
      steps: [
        call('Alone', './one.md'),
        read,
        goto('a.html'),
        call('Apart', './one.md', { propagate_sessions: false }),
        read,
        call('Shared', './one.md'),
        read,
      ],
    }),
    { files: { ...PAGES, 'one.md': flow({ steps: [goto('b.html')], final: [close] }) } },
  );
  assert.equal(outputsOf(run, 'Read'), [null, 'a', 'b']);
});

test('each failure takes one screenshot in error_dir, however deep and often it is retried', async () => {
  const keys = { max_retries: 1, retry_interval: 0, on_error: 'next_item' };
  const run = await runFlow(
    flow({
      steps: [goto('a.html'), loop('Each', { times: 2 }, call('Outer', './one.md', keys))],
      final: [show('Shot', '${error.screenshot}')],
    }),
    {
      files: {
        ...PAGES,
        'config.yaml': 'error_dir: ./errors/${run.id}/item-${item}\n',
        'one.md': flow({ steps: [call('Inner', './two.md')] }),
        'two.md': flow({ steps: [fail('Try')] }),
      },
    },
  );
  const shots = run.space.find('**/*.png');
  assert.equal(
    shots.map((file) => file.split('/').slice(1, 4).join('/')),
    [`errors/${run.log.run_id}/item-1`, `errors/${run.log.run_id}/item-2`],
  );
  const { screenshot, page_title, page_url } = stepNamed(run, 'Try').failure;
  assert.is(screenshot, run.space.path(shots[1]));
  assert.is(stepNamed(run, 'Shot').output, screenshot);
  assert.is(page_title, 'A');
  assert.match(page_url, /a\.html$/);
});

test.run();
