import { hasPlaceholder } from '../../expr/template.ts';
import type { Step } from '../compiled.ts';
import type { FileFacts, Slip } from './slip.ts';

export function* ignoredAlternative({ action, condition, parameters }: Step): Generator<Slip> {
  if (action === 'logic.if' && condition && 'left' in parameters) {
    yield ['left', "'left' is ignored beside 'condition'", 'keep one of the two'];
  }
  if (action === 'logic.loop' && parameters.items && 'times' in parameters) {
    yield ['times', "'times' is ignored beside 'items'", 'keep one of the two'];
  }
}

export function* listWithoutBrackets({ action, parameters: { items } }: Step): Generator<Slip> {
  if (action !== 'logic.loop' || typeof items !== 'string') return;
  if (hasPlaceholder(items) || !/[,\n]/.test(items)) return;
  yield ['items', 'this is one item, so the loop runs once', 'write a list as ["a", "b"]'];
}

/** Here a backslash and `~` are letters of a name, so the file would be made in the wrong place. */
export function* foreignPath({ action, parameters }: Step, file: FileFacts): Generator<Slip> {
  for (const [key, value] of Object.entries(parameters)) {
    const type = file.actions.get(action)?.parameters[key]?.type;
    if (type !== 'path' || typeof value !== 'string') continue;
    if (value.startsWith('~/')) {
      yield [key, "'~' is a folder of that name here", 'start the path with ${env.HOME}'];
    } else if (/^[a-z]:[\\/]|[\\\t\n\r]/i.test(value.replace(/\$\{[^{}]*\}/g, ''))) {
      yield [key, 'this is a Windows path', 'write it with /, as in ./input/orders.csv'];
    }
  }
}
