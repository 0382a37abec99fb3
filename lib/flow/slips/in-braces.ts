// A `${...}` that is forgotten, misplaced, or written as in another language.
import { unlessThrown } from '../../core/unless-thrown.ts';
import { ownValue, toText } from '../../core/value.ts';
import { isFunction } from '../../expr/functions.ts';
import type { Piece } from '../../expr/node.ts';
import { hasPlaceholder, parseTemplate } from '../../expr/template.ts';
import type { Step } from '../compiled.ts';
import { textsIn } from '../usage.ts';
import { type FileFacts, isBarePath, missingBraces, type Slip } from './slip.ts';

const NAME_KEYS = new Map([
  ['logic.append', 'target'],
  ['logic.set_variable', 'name'],
]);

export function* forgottenBraces({ parameters }: Step, file: FileFacts): Generator<Slip> {
  for (const key of ['items', 'data', 'left']) {
    const text = parameters[key];
    if (typeof text === 'string' && isBarePath(text, file)) yield missingBraces(key, text);
  }
}

export function* needlessBraces({ action, parameters }: Step, file: FileFacts): Generator<Slip> {
  const key = NAME_KEYS.get(action);
  const name = key && /^\$\{([^{}]+)\}$/.exec(toText(parameters[key] ?? null))?.[1];
  const start = name ? (ownValue(file.declared, name) ?? '') : '';
  if (!key || typeof start === 'string') return;
  yield [key, `this takes the value of '${name}' for a name`, `write ${name}, without \${...}`];
}

/** `{{row.id}}`, `{row.id}` and `$ {rows}`. A plain `{{name}}` may be a mark for replace(). */
const FOREIGN_BRACES =
  /(?<![${])\{\{? ?(\w+\.\w+[\w.]*) ?\}\}?|\$ \{([\w.]+)\}|^\{\{ ?(\w+) ?\}\}$/;

export function* foreignBraces({ parameters }: Step, file: FileFacts): Generator<Slip> {
  for (const [key, value] of Object.entries(parameters)) {
    for (const piece of textsIn(value).flatMap(piecesOf)) {
      const [typed, ...paths] = (typeof piece === 'string' && FOREIGN_BRACES.exec(piece)) || [];
      const path = paths.find(Boolean);
      if (!path || !isBarePath(path, file)) continue;
      yield [key, `${typed} is plain text here, not the variable`, `write \${${path}}`];
    }
  }
}

/** In `Dear ${row.nick or row.name}`, the `or` gives true or false. */
export function* orAsFallback({ action, parameters }: Step, file: FileFacts): Generator<Slip> {
  for (const [key, value] of Object.entries(parameters)) {
    const pieces = typeof value === 'string' ? piecesOf(value) : [];
    const type = file.actions.get(action)?.parameters[key]?.type;
    if (pieces.length === 1 && (type === 'boolean' || type === 'any')) continue;
    for (const piece of pieces) {
      const root = typeof piece === 'string' ? undefined : piece.reading.root;
      if (root?.kind !== 'or') continue;
      // The `Rules` of `row.Terms or Rules` is no variable, but the end of a key.
      const { right } = root;
      if (right.kind === 'member' || (right.kind === 'variable' && file.isVariable(right.name))) {
        yield [key, "'or' gives true or false, not one of its sides", 'write default(a, b)'];
      }
    }
  }
}

/** A broken expression has its own finding. */
function piecesOf(text: string): Piece[] {
  return hasPlaceholder(text) ? (unlessThrown(() => parseTemplate(text)) ?? []) : [text];
}

const PLACEHOLDER = /\$\{([^{}]+)\}/g;
const OPERAND = String.raw`\(*(?:\$\{[^{}]+\}|[\d.]+)\)*`;
const SUM = new RegExp(`^${OPERAND}(?: ?[-+*/] ?${OPERAND}){1,20}$`);

export function* workOutsideBraces({ parameters }: Step, file: FileFacts): Generator<Slip> {
  const { value } = parameters;
  if (typeof value !== 'string' || !hasPlaceholder(value)) return;
  const called = /^(\w+)\(.*\)$/.exec(value)?.[1];
  const culprit = called && isFunction(called) ? `${called}()` : operatorOfSum(value, file);
  if (!culprit) return;
  const fix = `to calculate, write \${${value.replace(PLACEHOLDER, '$1')}}`;
  yield ['value', `this is text, since the ${culprit} stands outside \${...}`, fix];
}

/** `${code} - ${name}` and `${year}/${month}` are text, so those two need more evidence. */
function operatorOfSum(text: string, { declared }: FileFacts): string | undefined {
  if (!SUM.test(text)) return undefined;
  const outside = text.replace(PLACEHOLDER, '');
  const names = [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  const areNumbers = names.every((name) => typeof ownValue(declared, name) === 'number');
  return (areNumbers ? /[+*]|(?<= )[-/]/ : /[+*]/).exec(outside)?.[0];
}
