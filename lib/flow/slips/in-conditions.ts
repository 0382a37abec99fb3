import { unlessThrown } from '../../core/unless-thrown.ts';
import type { Comparison, Node } from '../../expr/node.ts';
import { parseCondition } from '../../expr/parse-condition.ts';
import type { Step } from '../compiled.ts';
import { type FileFacts, isBarePath, missingBraces, type Slip } from './slip.ts';

const QUOTE_IT = 'if it is text, put it in quotes';

/** Bare words are text, though some look meant as more. `Black and Decker` is left in peace. */
export function* doubtfulWords({ condition }: Step, file: FileFacts): Generator<Slip> {
  const root = condition === undefined ? undefined : unlessThrown(() => parseCondition(condition));
  for (const { left, operator, right } of root ? comparisonsIn(root) : []) {
    const [leftWords, words] = [bareWords(left), bareWords(right)];
    if (isBarePath(leftWords, file) && !readsData(right)) {
      yield missingBraces('condition', leftWords);
    }
    if (/\sor\s/i.test(words)) {
      const fix = `write a whole test on each side of 'or', or \${x} in [A, B]; ${QUOTE_IT}`;
      yield ['condition', `'${words}' is compared as one text`, fix];
    }
    if (/^(?:None|empty)$/.test(words) && (operator === '==' || operator === '!=')) {
      const fix = `write '${operator === '==' ? 'is empty' : 'is not empty'}'; ${QUOTE_IT}`;
      yield ['condition', `'${words}' is compared as a word, which a blank does not equal`, fix];
    }
  }
}

function comparisonsIn(node: Node): Comparison[] {
  if (node.kind === 'comparison') return [node];
  if (node.kind === 'not') return comparisonsIn(node.operand);
  const isJoined = node.kind === 'and' || node.kind === 'or';
  return isJoined ? [node.left, node.right].flatMap(comparisonsIn) : [];
}

function bareWords(side: Node): string {
  return side.kind === 'constant' && typeof side.value === 'string' ? side.value : '';
}

function readsData(side: Node): boolean {
  if (side.kind === 'text') return side.pieces.some((piece) => typeof piece !== 'string');
  return side.kind === 'list' ? side.items.some(readsData) : side.kind === 'placeholder';
}
