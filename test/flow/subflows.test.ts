import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { md, runFlow, workspace } from '../support/workspace.ts';
import { assertFindings, assertValid, validate } from './support.ts';

const calling = (target) => `### Call (flow.call)\n- flow: ${target}\n`;
const returning = (value) => `### End (flow.return)\n- value: ${value}\n`;

/** Runs `a/bundle`, whose flow calls `target`, and gives what that returned. */
async function resultOf(target, files) {
  const save = '### Save (file.write_text)\n- path: got.txt\n- content: ${got}';
  const flow = `${calling(target)}- output_var: got\n${save}`;
  const space = workspace({ 'a/bundle/flow.md': flow, ...files });
  const { code, stderr } = await space.kinenix(['run', 'a/bundle']);
  assert.is(code, 0, stderr);
  return space.read('a/bundle/got.txt').trim().replace(space.root, '');
}

const passingOn = (target) => `${calling(target)}- output_var: got\n${returning('${got}')}`;

test('without an extension, .md is tried before .json', async () => {
  const step = { action: 'flow.return', parameters: { value: 'json' } };
  const json = { 'a/bundle/subflows/x.json': JSON.stringify({ steps: [step] }) };
  assert.is(await resultOf('./subflows/x', json), 'json');
  const both = { ...json, 'a/bundle/subflows/x.md': returning('md') };
  assert.is(await resultOf('.\\subflows\\x', both), 'md');
});

test("a subflow may name its sibling, and its paths stay the bundle's", async () => {
  const result = await resultOf('./subflows/x.md', {
    'a/bundle/subflows/x.md': passingOn('./y.md'),
    'a/bundle/subflows/y.md': returning('${__flow_dir__} ${config.from}'),
    'a/bundle/config.yaml': 'from: bundle',
  });
  assert.is(result, '/a/bundle bundle');
});

test('the nearest @shared wins, and has its own folder and config', async () => {
  const result = await resultOf('@shared/erp/x.md', {
    '@shared/erp/x.md': returning('far'),
    'a/@shared/erp/x.md': passingOn('./y.md'),
    'a/@shared/erp/y.md': returning('${__flow_dir__} ${config.from}'),
    'a/@shared/erp/config.yaml': 'from: shared',
    'a/bundle/config.yaml': 'from: bundle',
  });
  assert.is(result, '/a/@shared/erp shared');
});

test('findings in subflows name their own file', () =>
  assertFindings(
    md`
      ### 1. One (flow.call)
      - flow: ./subflows/one.md
      - inputs: {"reqest": 1}
      - outputs: {"totl": "total"}
      - output_var: mine
      ### 2. Two (flow.call)
      - flow: ./subflows/onee.md
    `,
    md`
      warning: subflows/one.md does not declare the input 'reqest'
        flow.md:3
        3 | - inputs: {"reqest": 1}
        help: did you mean 'request'?
      error: nothing in subflows/one.md sets the output 'totl'
        flow.md:4
        4 | - outputs: {"totl": "total"}
        help: did you mean 'total'?
      error: no such subflow: ./subflows/onee.md
        flow.md:7
        7 | - flow: ./subflows/onee.md
        help: did you mean './subflows/one.md'?
      error: nothing sets the variable 'mine'
        subflows/one.md:6
        6 | - value: #{request} #{reqest} #{mine}
        help: declare it under ## Variables, or set it in a step
      bundle: 3 errors, 1 warning
    `,
    {
      'subflows/one.md': md`
        ## Variables
        - request: null
        ## Steps
        ### 1. Set (logic.set_variable)
        - name: total
        - value: #{request} #{reqest} #{mine}
      `,
    },
  ));

test('a call cycle is named in full', () =>
  assertFindings(
    calling('a'),
    md`
      error: these flows call each other in a cycle: a.md > b.md > a.md
        b.md:2
        2 | - flow: a
        help: repeat with logic.loop
      bundle: 1 error
    `,
    { 'a.md': calling('b'), 'b.md': calling('a') },
  ));

test("a shared flow sees the caller's config only with inherit_config", async () => {
  const files = { 'config.yaml': 'url: x', '../@shared/login.md': returning('${config.url}') };
  const flow = `> Requires: kinenix>=1.1\n${calling('@shared/login.md')}`;
  await assertValid(`${flow}- inherit_config: true`, files);
  const expected = md`
    warning: config has no key 'url'
      @shared/login.md:2
      2 | - value: #{config.url}
      help: add it to the config file
    bundle: 1 warning
  `;
  await assertFindings(flow, expected, files);
});

test('inputs that only a run can tell leave the subflow its variables', () =>
  assertValid(`${calling('a')}- inputs: \${config}`, { 'a.md': returning('${anything}') }));

test('subflows may be 32 deep, and each is checked once however often it is called', async () => {
  const chain = (depth) =>
    Object.fromEntries(
      Array.from({ length: depth }, (_, index) => [
        `s${index}.md`,
        index === depth - 1 ? returning(1) : calling(`s${index + 1}`).repeat(2),
      ]),
    );
  await assertValid(calling('s0'), chain(32));
  const { stderr } = await validate(calling('s0'), chain(33));
  assert.match(stderr, 'the depth of subflows is over the limit of 32 levels');
});

test('a finding in a .json flow points at its step', () => {
  const steps = [
    { id: 'a', action: 'logic.delay', parameters: { second: 1 }, condition: null, sub_steps: [] },
    { id: 'b', action: 'logic.delay', paramters: {} },
  ];
  return assertFindings(
    calling('x'),
    md`
      error: unknown parameter 'second' for logic.delay
        x.json:4
        4 |    "id": "a",
        help: did you mean 'seconds'?
      error: unknown key 'paramters' in a step
        x.json:13
        13 |    "id": "b",
        help: did you mean 'parameters'?
      bundle: 2 errors
    `,
    { 'x.json': JSON.stringify({ steps }, null, 1) },
  );
});

test('a subflow that is named by ${...} is checked when it is called', async () => {
  const flow = md`
    ### 1. Each (logic.loop)
    - items: ["good", "bad", "bad", "absent"]
    - Sub-steps:
      - Call (flow.call)
        - flow: ./#{item}.md
        - inputs: {"n": 1}
        - on_error: continue
  `;
  const files = { 'good.md': returning('${n}'), 'bad.md': returning('${other}') };
  const { code, steps } = await runFlow(flow, { files });
  const invalid = "nothing sets the variable 'other' (bad.md:2)";
  assert.is(code, 0);
  assert.equal(
    steps.filter((step) => step.action === 'flow.call').map((step) => step.error_message),
    [undefined, invalid, invalid, 'no such subflow: ./absent.md'],
  );
});

test('a subflow that is named alone belongs to its bundle', async () => {
  const space = workspace({
    'bundle/flow.md': calling('./subflows/x.md'),
    'bundle/config.yaml': 'url: here',
    'bundle/subflows/x.md': passingOn('./subflows/y.md'),
    'bundle/subflows/y.md': returning('${config.url}'),
  });
  const { stdout, stderr } = await space.kinenix(['validate', 'bundle/subflows/x.md']);
  assert.is(stderr, '');
  assert.match(stdout, 'valid (3 steps, 1 subflow)');
});

test.run();
