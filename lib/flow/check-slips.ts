import type { ActionDeclarations } from '../core/action.ts';
import type { Reporter } from './findings.ts';
import { allSteps, lineOf, type ParsedFlow } from './parsed-flow.ts';
import {
  foreignBraces,
  forgottenBraces,
  needlessBraces,
  orAsFallback,
  workOutsideBraces,
} from './slips/in-braces.ts';
import { doubtfulWords } from './slips/in-conditions.ts';
import { foreignPath, ignoredAlternative, listWithoutBrackets } from './slips/in-parameters.ts';
import type { FileFacts, SlipFinder } from './slips/slip.ts';
import type { Usage } from './usage.ts';

const FINDERS: SlipFinder[] = [
  doubtfulWords,
  forgottenBraces,
  needlessBraces,
  foreignBraces,
  workOutsideBraces,
  orAsFallback,
  ignoredAlternative,
  listWithoutBrackets,
  foreignPath,
];

/** Warns of what is valid and would run without a failure, yet is hardly ever what was meant. */
export function checkSlips(
  parsed: ParsedFlow,
  usage: Usage,
  actions: ActionDeclarations,
  report: Reporter,
): void {
  const declared = parsed.flow.variables;
  const file: FileFacts = {
    actions,
    declared,
    isVariable: (name) =>
      usage.setters.has(name) || Object.hasOwn(declared, name) || name === 'config',
  };
  for (const step of allSteps(parsed.flow)) {
    for (const find of FINDERS) {
      for (const [key, message, fix] of find(step, file)) {
        report.warning(lineOf(parsed, step, key), message, fix);
      }
    }
  }
}
