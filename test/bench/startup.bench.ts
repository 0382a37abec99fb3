import assert from 'node:assert/strict';
import { KINENIX, md, workspace } from '../support/workspace.ts';
import { compare, report, timeProcess } from './measure.ts';

const SHORT_ROUNDS = 41;

const THREE_STEPS = md`
  # Three Steps

  ### 1. Greet (\`logic.set_variable\`)
  - **name:** greeting
  - **value:** Hello #{config.shop.name}

  ### 2. Count (\`logic.set_variable\`)
  - **name:** length
  - **value:** #{len(greeting) + 1}

  ### 3. Keep (\`logic.append\`)
  - **condition:** #{length} > 3
  - **target:** lengths
  - **item:** {"length": "#{length}"}
`;

function longFlow(stepCount) {
  const steps = Array.from({ length: stepCount }, (_, index) => {
    const source = index === 0 ? '1' : `\${total_${index - 1} + ${index}}`;
    const title = `### ${index + 1}. Add ${index} (\`logic.set_variable\`)`;
    return `${title}\n- **name:** total_${index}\n- **value:** ${source}\n- **on_error:** continue\n`;
  });
  return steps.join('\n');
}

const space = workspace({
  'json/flow.md': THREE_STEPS,
  'json/config.json': '{"shop": {"name": "Lotus", "branch": "0012"}, "keep_logs": "30d"}',
  'json/.env': 'TOKEN=not-a-real-one\n',
  'yaml/flow.md': THREE_STEPS,
  'yaml/config.yaml': 'shop:\n  name: Lotus\n  branch: 0012\nkeep_logs: 30d\n',
  'yaml/.env': 'TOKEN=not-a-real-one\n',
  '10000/flow.md': longFlow(10_000),
  '50000/flow.md': longFlow(50_000),
});

const kinenix = (command, bundle, expected) => async () => {
  const result = await timeProcess(KINENIX, [command, space.path(bundle)]);
  assert.match(result.stdout, expected);
  return result;
};

const commands = { validate: [/valid \(3 steps\)/, 2], run: [/\(success\)/, 4] };
for (const [command, [expected, goal]] of Object.entries(commands)) {
  const sides = {
    node: () => timeProcess(process.execPath, ['-e', '']),
    JSON: kinenix(command, 'json', expected),
    YAML: kinenix(command, 'yaml', expected),
  };
  const { node, ...ours } = await compare(sides, SHORT_ROUNDS);
  for (const [config, { seconds }] of Object.entries(ours)) {
    report({
      work: `\`${command}\`, 3 steps, ${config} config`,
      against: "`node -e ''`",
      ours: seconds * 1000,
      theirs: node.seconds * 1000,
      unit: 'ms',
      goal,
    });
  }
}

const { shorter, longer } = await compare({
  shorter: kinenix('validate', '10000', /valid \(10000 steps\)/),
  longer: kinenix('validate', '50000', /valid \(50000 steps\)/),
});
report({
  work: '`validate`, 50,000 steps',
  against: 'the same, 10,000 steps',
  ours: longer.seconds,
  theirs: shorter.seconds,
  goal: 5,
});
