// One side of a condition's comparison: bare words, quoted text, placeholders or a list.
import type { KinenixError } from '../core/errors.ts';
import { isBracketed, outermost, splitAt, type Token } from './condition-tokens.ts';
import { isFunction } from './functions.ts';
import { NOTHING, type Node } from './node.ts';
import type { Operator } from './operator.ts';
import { nodeOfPieces, parsePieces } from './placeholders.ts';
import { resolveEscapes } from './quotes.ts';
import { syntaxError } from './syntax-error.ts';

export const QUOTE_IT = 'If it is text, put it in quotes.';
const NUMBER = /^-?\d+(?:\.\d+)?$/;

export function refuse(source: string, problem: string, fix: string): KinenixError {
  return syntaxError(problem, `the condition ${source}`, fix);
}

export function parseRightSide(source: string, tokens: Token[], operator: Operator): Node {
  const bracketed = isBracketed(tokens);
  const inner = bracketed ? tokens.slice(1, -1) : tokens;
  const commas = outermost(inner).filter(([, { kind }]) => kind === 'comma');
  const indexes = commas.map(([index]) => index);
  const items = inner.length === 0 ? [] : splitAt(inner, indexes);

  const squared = bracketed && tokens[0]?.text === '[';
  let isList = false;
  if (operator === 'in' || operator === 'not in') {
    isList = squared || items.length > 1 || (bracketed && inner[0]?.kind !== 'placeholder');
  } else if (operator === '==' || operator === '!=') {
    // Other brackets are text, as in `${tag} == [URGENT]`.
    isList = squared && items.every(isConstant);
  }
  if (!isList) return parseSide(source, tokens);
  return { kind: 'list', items: items.map((item) => parseSide(source, item)) };
}

function isConstant([first, ...rest]: Token[]): boolean {
  return rest.length === 0 && (first?.kind === 'quoted' || NUMBER.test(first?.text ?? ''));
}

export function parseSide(source: string, tokens: Token[]): Node {
  const [first] = tokens;
  if (!first) throw refuse(source, 'a list has a gap', "Remove the comma, or write '' there.");
  if (first.kind === 'quoted' && tokens.length === 1) {
    const pieces = parsePieces(first.text.slice(1, -1)).map((piece) => {
      return typeof piece === 'string' ? resolveEscapes(piece) : piece;
    });
    return { kind: 'text', pieces, quoted: true };
  }

  const text = source.slice(first.start, tokens.at(-1)?.end);
  const mistake = findMistake(source, tokens);
  if (mistake) throw refuse(source, `${text} would be compared as text`, `${mistake} ${QUOTE_IT}`);
  return text === 'null' ? NOTHING : nodeOfPieces(parsePieces(text));
}

/** What to write instead, when bare words look meant as something more than text. */
function findMistake(source: string, tokens: Token[]): string | undefined {
  if (tokens[0]?.kind === 'quoted') return 'Put one pair of quotes around the whole side.';
  if (/^[‘“]/.test(tokens[0]?.text ?? '')) return 'Use straight quotes.';
  const hasValue = tokens.some(({ kind }) => kind === 'placeholder');
  if (hasValue && tokens[0]?.text === '!') return 'Negate with the word not.';
  if (hasValue && tokens[0]?.text === '(') return 'Remove the parentheses around the side.';

  for (const [index, token] of tokens.entries()) {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const spaced = source[token.start - 1] === ' ' && source[token.end] === ' ';
    const isSymbol = token.kind === 'symbol' && (spaced || /^(?:[=!<>]=|&&|\|\|)/.test(token.text));
    if (isSymbol || (token.kind === 'operator' && before?.kind === 'placeholder')) {
      return 'Give each test one operator, and join tests with the words and, or.';
    }
    if (token.kind === 'joiner' && NUMBER.test(after?.text ?? '') && isNumeric(before)) {
      return 'Repeat the left side in each test, or write ${x} in [1, 2].';
    }
    if (before && startsComment(token, before, after)) return 'Write a note as <!-- note -->.';
    if (hasValue && isArithmetic(token, spaced, before, after)) {
      return 'Calculate inside one placeholder: ${a + b}.';
    }
    if (token.kind === 'placeholder' && after?.text === '[' && after.start === token.end) {
      return 'Write the whole path inside the placeholder: ${rows[0]}.';
    }
    if (isFunction(token.text) && after?.text === '(' && after.start === token.end) {
      return `Call the function inside the placeholder: \${${token.text}(x)}.`;
    }
  }
  return undefined;
}

/** `Order # 12` and `buy #sale` are text. */
function startsComment(token: Token, before: Token, after?: Token): boolean {
  if (token.start === before.end) return false;
  if (token.text === '#') return after !== undefined && !/^[\d$]/.test(after.text);
  return /^#\D/.test(token.text) && NUMBER.test(before.text);
}

function isNumeric(token: Token | undefined): boolean {
  return token?.kind === 'placeholder' || NUMBER.test(token?.text ?? '');
}

/** With no spaces, `-` and `/` are usual in codes and dates: `${year}-01`. */
function isArithmetic(token: Token, spaced: boolean, before?: Token, after?: Token): boolean {
  if (!isNumeric(before)) return false;
  if (/^[+*%]\d+(?:\.\d+)?$/.test(token.text)) return true;
  return (spaced ? /^[-+*/%]$/ : /^[+*%]$/).test(token.text) && isNumeric(after);
}
