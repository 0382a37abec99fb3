import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { md, workspace } from '../support/workspace.ts';
import { assertValid, flowOf, withoutLines } from './support.ts';

const SECTIONS = md`
  # TIPH Quotes

  ## Steps
  ### 1. Email Start (\`email.send\`)
  ### 12. Email Complete (\`email.send\`)

  ## On Error
  ### 1. Capture Screen (\`web.screenshot\`)
  - **path:** ./output/error.png
  ### 2. Email Error (\`email.send\`)
  - **subject:** TIPH failed at #{error.step_name}
  - **body:** |
      #{error.message}

      Item: #{error.loop.item}
      Cause: #{error.root_cause}
  - **attachments:** ["./output/error.png"]

  ## Finally
  ### 1. Zip Output (\`file.zip\`)
  - **source:** ./output
  - **destination:** ./outbox/run.zip
  ### 2. Close Browser (\`web.close\`)
`;

const CALLS = md`
  ### 3. Process One Request (\`flow.call\`)
  - **flow:** ./subflows/process_one.md
  - **inputs:** {"req": "#{req}"}

  ### 1. Log In (\`flow.call\`)
  - **flow:** @shared/erp_login.md
  - **inputs:** {"login_url": "#{config.erp_url}"}

  ### 2. Use Shared Report (\`flow.call\`)
  - **flow:** @shared/monthly_report.md
  - **inherit_config:** true
`;

const REQUIRES = '> Requires: kinenix>=0.2.0b4\n';
const CAPTURE = {
  id: 'on_error_1',
  name: 'Capture Screen',
  action: 'web.screenshot',
  parameters: { path: './output/error.png' },
};
const CLOSE = { name: 'Close Browser', action: 'web.close', parameters: {} };

test('On Error and Finally compile into sections of their own', () => {
  assert.equal(withoutLines(flowOf(SECTIONS)), {
    name: 'TIPH Quotes',
    description: '',
    version: '1.0.0',
    requires: null,
    variables: {},
    steps: [
      { id: 'step_1', name: 'Email Start', action: 'email.send', parameters: {} },
      { id: 'step_12', name: 'Email Complete', action: 'email.send', parameters: {} },
    ],
    on_error_steps: [
      CAPTURE,
      {
        id: 'on_error_2',
        name: 'Email Error',
        action: 'email.send',
        parameters: {
          subject: 'TIPH failed at ${error.step_name}',
          body: '${error.message}\n\nItem: ${error.loop.item}\nCause: ${error.root_cause}',
          attachments: ['./output/error.png'],
        },
      },
    ],
    finally_steps: [
      {
        id: 'finally_1',
        name: 'Zip Output',
        action: 'file.zip',
        parameters: { source: './output', destination: './outbox/run.zip' },
      },
      { id: 'finally_2', ...CLOSE },
    ],
  });
});

test('with a Requires line, that flow is valid', () =>
  assertValid(SECTIONS.replace('\n', `\n${REQUIRES}`)));

test('retry keys compile into the error handler, without their comment', () => {
  const [step] = flowOf(md`
    ### 1. Wait (\`logic.delay\`)
    - **max_retries:** 2
    - **retry_interval:** 5
    - **on_error:** continue      # after 2 more attempts, record the failure and go on
  `).steps;
  assert.equal(step.error_handler, { max_retries: 2, retry_interval: 5, on_error: 'continue' });
  assert.equal(step.parameters, {});
});

test('a loop takes an item_label', () => {
  const [step] = flowOf(md`
    ### 2. Each Request (\`logic.loop\`)
    - **items:** \`#{requests}\`
    - **item_var:** \`req\`
    - **item_label:** #{req.request_id} #{req.brand} #{req.model}
  `).steps;
  assert.equal(step.parameters, {
    items: '${requests}',
    item_var: 'req',
    item_label: '${req.request_id} ${req.brand} ${req.model}',
  });
});

test('calls keep their targets and inputs, and are followed', async () => {
  assert.equal(
    flowOf(CALLS).steps.map(({ id, parameters }) => [id, parameters]),
    [
      ['step_3', { flow: './subflows/process_one.md', inputs: { req: '${req}' } }],
      ['step_1', { flow: '@shared/erp_login.md', inputs: { login_url: '${config.erp_url}' } }],
      ['step_2', { flow: '@shared/monthly_report.md', inherit_config: true }],
    ],
  );
  const taking = (name) => `## Variables\n- ${name}: ""\n## Steps\n### Wait (logic.delay)`;
  const files = {
    'config.yaml': 'erp_url: http://erp.test',
    'subflows/process_one.md': taking('req'),
    '../@shared/erp_login.md': taking('login_url'),
    '../@shared/monthly_report.md': taking('month'),
  };
  await assertValid(REQUIRES + CALLS, files, ['--vars', '{"req": 1}']);
});

test('the compiled form is a valid flow that needs no more than its steps', async () => {
  const compiled = {
    name: 'TIPH Quotes',
    requires: 'kinenix>=0.2.0b4',
    steps: [{ id: 'step_1', ...CLOSE }],
    on_error_steps: [CAPTURE],
    finally_steps: [{ id: 'finally_1', ...CLOSE }],
  };
  const space = workspace({ 'quotes.json': JSON.stringify(compiled) });
  const { stdout, stderr } = await space.kinenix(['compile', 'quotes.json']);
  assert.is(stderr, '');
  assert.equal(JSON.parse(stdout), {
    description: '',
    version: '1.0.0',
    variables: {},
    ...compiled,
  });
});

test.run();
