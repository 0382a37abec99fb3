import { explainOverflow } from './bounds.ts';
import { isTrue } from './compare.ts';
import { evaluate } from './evaluate.ts';
import { parseCondition } from './parse-condition.ts';
import type { Scope } from './scope.ts';

export function evaluateCondition(text: string, scope: Scope): boolean {
  try {
    return isTrue(evaluate(parseCondition(text), scope, scope.lenient));
  } catch (error) {
    throw explainOverflow(error);
  }
}
