import * as assert from 'uvu/assert';
import { runFlow } from './workspace.ts';

/** One step of a flow.md. Text is written as it is, and other values as JSON. */
export function stepText(action, parameters) {
  const lines = Object.entries(parameters).map(
    ([name, value]) =>
      `- **${name}:** ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [`### Try (\`${action}\`)`, ...lines, ''].join('\n');
}

/**
 * Runs one action once for each set of parameters, all in one run of the command, which goes on
 * after a failure. Gives each step's `result`, or its `error`. `vars` hold the users' data.
 */
export async function tryEach(action, cases, { vars = {}, ...options } = {}) {
  const steps = cases.map((parameters, index) =>
    stepText(action, { ...parameters, output_var: `result${index}`, on_error: 'continue' }),
  );
  const content = cases.map((_, index) => `\${result${index}}`);
  const flow = [
    '# Cases',
    ...steps,
    stepText('file.write_text', { path: 'results.json', content }),
  ];
  const run = await runFlow(flow.join('\n'), {
    args: ['--vars', JSON.stringify(vars)],
    ...options,
  });
  assert.is(run.code, 0, run.stdout + run.stderr);

  return JSON.parse(run.space.read('bundle/results.json')).map((result, index) => {
    const { failure, error_message: message, retries } = run.steps[index];
    const error = failure && { name: failure.exception, message, retries, ...failure };
    return { result, error, space: run.space };
  });
}

/** Step keys under which a failure is tried again, unless it forbids that. */
export const RETRY = { max_retries: 1, retry_interval: 0 };
