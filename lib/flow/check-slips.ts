import { ownValue, toText } from '../core/value.ts';
import { hasPlaceholder } from '../expr/template.ts';
import type { Step } from './compiled.ts';
import type { Reporter } from './findings.ts';
import { allSteps, gives, lineOf, type ParsedFlow } from './parsed-flow.ts';
import type { Usage } from './usage.ts';

type Slip = [key: string, message: string, fix: string];

const NAME_KEYS = new Map([
  ['logic.append', 'target'],
  ['logic.set_variable', 'name'],
]);

const SUM_OUTSIDE_BRACES = /^\$\{([^{}]+)\} ?([+*]) ?(?:([\d.]+)|\$\{([^{}]+)\})$/;

/** Warns of what is valid and would run without a failure, yet is hardly ever what was meant. */
export function checkSlips(parsed: ParsedFlow, usage: Usage, report: Reporter): void {
  const { variables } = parsed.flow;
  const isVariable = (name: string): boolean =>
    usage.setBySteps.has(name) || Object.hasOwn(variables, name);

  function* missingBraces({ parameters, condition = '' }: Step): Generator<Slip> {
    const names = {
      items: parameters.items,
      data: parameters.data,
      condition: hasPlaceholder(condition) ? null : /^(?:not )?([^\s.=!<>]+)/.exec(condition)?.[1],
    };
    for (const [key, name] of Object.entries(names)) {
      if (typeof name !== 'string' || !isVariable(name)) continue;
      yield [key, `'${name}' is plain text here, not the variable`, `write \${${name}}`];
    }
  }

  function* needlessBraces({ action, parameters }: Step): Generator<Slip> {
    const key = NAME_KEYS.get(action);
    const name = key && /^\$\{([^{}]+)\}$/.exec(toText(parameters[key] ?? null))?.[1];
    const start = name ? (ownValue(variables, name) ?? '') : '';
    if (!key || typeof start === 'string') return;
    yield [key, `this takes the value of '${name}' for a name`, `write ${name}, without \${...}`];
  }

  function* ignoredAlternative(step: Step): Generator<Slip> {
    if (step.action === 'logic.if' && step.condition && gives(parsed, step, 'left')) {
      yield ['left', "'left' is ignored beside 'condition'", 'keep one of the two'];
    }
    if (step.action === 'logic.loop' && step.parameters.items && gives(parsed, step, 'times')) {
      yield ['times', "'times' is ignored beside 'items'", 'keep one of the two'];
    }
  }

  for (const step of allSteps(parsed.flow)) {
    for (const find of [missingBraces, needlessBraces, sumAsText, ignoredAlternative]) {
      for (const [key, message, fix] of find(step)) {
        report.warning(lineOf(parsed, step, key), message, fix);
      }
    }
  }
}

function* sumAsText({ action, parameters: { value } }: Step): Generator<Slip> {
  const match = action === 'logic.set_variable' && SUM_OUTSIDE_BRACES.exec(toText(value ?? null));
  if (!match) return;
  const [, left, operator, number, right] = match;
  const fix = `to calculate, write \${${left} ${operator} ${number ?? right}}`;
  yield ['value', `this is text, since the ${operator} stands outside \${...}`, fix];
}
