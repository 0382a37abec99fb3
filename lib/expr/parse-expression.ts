// The operators inside `${...}`, loosest first.
import type { ArithmeticOperator } from './arithmetic.ts';
import { checkDepth } from './bounds.ts';
import { checkOrdering } from './check-ordering.ts';
import { type Cursor, refuse, take } from './cursor.ts';
import { wordPattern } from './names.ts';
import { NOTHING, type Node } from './node.ts';
import { isUnary, OPERATOR_WORDS, parseOperator } from './operator.ts';
import { parsePath } from './parse-operand.ts';

const JOINERS = { or: wordPattern('or'), and: wordPattern('and') };
const NOT = wordPattern('not');
const COMPARISON_SYMBOL = /(?:[=!]=|[<>]=?)(?![=>])/y;
const COMPARISON_WORDS = wordPattern(OPERATOR_WORDS);

export function parseExpression(cursor: Cursor): Node {
  return parseJoined(cursor, 'or', () => parseJoined(cursor, 'and', () => parseNot(cursor)));
}

/** Parses what stands one level further in. */
export function nested(cursor: Cursor, parse: (cursor: Cursor) => Node = parseExpression): Node {
  checkDepth(++cursor.depth);
  const node = parse(cursor);
  cursor.depth--;
  return node;
}

function parseJoined(cursor: Cursor, kind: 'and' | 'or', parseSide: () => Node): Node {
  let left = parseSide();
  while (take(cursor, JOINERS[kind])) {
    const right = parseSide();
    if (right.kind === 'list' || (right.kind === 'constant' && typeof right.value !== 'boolean')) {
      const fix = "For a fallback write default(x, 'text'); for a choice, x in ['a', 'b'].";
      throw refuse(cursor, `'${kind}' joins tests, but is followed by a fixed value`, fix);
    }
    left = { kind, left, right };
  }
  return left;
}

function parseNot(cursor: Cursor): Node {
  if (!take(cursor, NOT)) return parseComparison(cursor);
  return { kind: 'not', operand: nested(cursor, parseNot) };
}

function parseComparison(cursor: Cursor): Node {
  const left = parseSum(cursor);
  const typed = take(cursor, COMPARISON_SYMBOL) ?? take(cursor, COMPARISON_WORDS);
  if (typed === undefined) return left;
  const operator = parseOperator(typed);
  const right = isUnary(operator) ? NOTHING : parseSum(cursor);
  checkOrdering(operator, left, right);
  return { kind: 'comparison', operator, left, right };
}

function parseSum(cursor: Cursor): Node {
  return parseChain(cursor, /[-+]/y, () => parseChain(cursor, /[*/%]/y, parseSigned));
}

function parseChain(cursor: Cursor, operators: RegExp, parseSide: (cursor: Cursor) => Node): Node {
  let left = parseSide(cursor);
  for (;;) {
    const operator = take(cursor, operators) as ArithmeticOperator | undefined;
    if (operator === undefined) return left;
    left = { kind: 'arithmetic', operator, left, right: parseSide(cursor) };
  }
}

function parseSigned(cursor: Cursor): Node {
  if (!take(cursor, '-')) return parsePath(cursor);
  const right = nested(cursor, parseSigned);
  if (right.kind === 'constant' && typeof right.value === 'number') {
    return { kind: 'constant', value: 0 - right.value };
  }
  return { kind: 'arithmetic', operator: '-', left: { kind: 'constant', value: 0 }, right };
}
