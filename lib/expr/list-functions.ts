import { KinenixError } from '../core/errors.ts';
import { toText, type Value } from '../core/value.ts';
import { checkTextLength } from './bounds.ts';
import { compare, equalityHash } from './compare.ts';
import type { BuiltIn, FunctionCall } from './function-call.ts';
import { forcesText } from './node.ts';
import { isUnary, type Operator, parseOperator } from './operator.ts';
import { columnOf, itemsOrColumn, listOf } from './rows.ts';
import { sortBy } from './sort.ts';

export const LIST_FUNCTIONS: Record<string, BuiltIn> = {
  first: { parameters: ['list'], apply: ([list = null], call) => listOf(list, call)[0] ?? null },
  last: { parameters: ['list'], apply: ([list = null], call) => listOf(list, call).at(-1) ?? null },
  join: { parameters: ['list', 'separator?'], apply: join },
  column: { parameters: ['list', 'key'], apply: itemsOrColumn },
  unique: { parameters: ['list', 'key?'], apply: unique },
  where: { parameters: ['list', 'key', 'operator', 'value?'], apply: where },
  sort_by: { parameters: ['list', 'key', '...'], apply: sortBy },
};

function join([list = null, separator = ', ']: Value[], call: FunctionCall): string {
  const between = toText(separator);
  let characters = -between.length;
  const texts = listOf(list, call).map((item) => {
    const text = toText(item);
    characters += between.length + text.length;
    checkTextLength(characters);
    return text;
  });
  return texts.join(between);
}

/** A repeat is whatever `==` finds equal, so that where() then puts each row in one group. */
function unique(values: Value[], call: FunctionCall): Value[] {
  const keptByHash = new Map<string, Value[]>();
  return itemsOrColumn(values, call).filter((item) => {
    const hash = equalityHash(item);
    const kept = keptByHash.get(hash) ?? [];
    if (kept.some((other) => compare(other, '==', item))) return false;
    keptByHash.set(hash, [...kept, item]);
    return true;
  });
}

function where(values: Value[], call: FunctionCall): Value[] {
  const [list = null, key = null, word = null, wanted = null] = values;
  const operator = parseOperator(toText(word));
  checkWhere(operator, values.length);
  const asText = forcesText(call.operands[3]);
  const rows = listOf(list, call);
  const column = columnOf(rows, toText(key), call);
  return rows.filter((_, index) => compare(column[index] ?? null, operator, wanted, asText));
}

export function checkWhere(operator: Operator, argumentCount: number): void {
  if (argumentCount > 3 || isUnary(operator)) return;
  throw new KinenixError('InvalidExpression', `where() needs a value after '${operator}'`, {
    fix: `Write where(list, key, '${operator}', value).`,
    retryable: false,
  });
}
