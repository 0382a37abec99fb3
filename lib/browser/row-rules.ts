import type { ActionContext } from '../core/action-context.ts';
import { KinenixError } from '../core/errors.ts';
import { isBlank, type Value, type ValueMap } from '../core/value.ts';
import { counted } from '../core/words.ts';
import { firstNumber } from '../expr/amount.ts';
import { toValue } from '../expr/decimal.ts';

/** What the rows of a table or list must be like, in the keys that the result uses. */
export interface RowRules {
  numeric: string[];
  required: string[];
  addedColumns: ValueMap;
  minRows: number;
  skipsBadRows: boolean;
  isBusinessRule: boolean;
}

/** Takes the rows over, and gives those that pass. */
export function applyRules(rows: ValueMap[], rules: RowRules, context: ActionContext): ValueMap[] {
  const type = rules.isBusinessRule ? 'Business' : 'Technical';
  const skipped: string[] = [];
  const kept = rows.flatMap((row, index): ValueMap[] => {
    const fault = convertRow(row, rules);
    if (!fault) return [{ ...row, ...rules.addedColumns }];
    // Only the first fault is ever shown, and it may quote a cell.
    if (skipped.length === 0) context.hideSecretFields(row);
    if (!rules.skipsBadRows) {
      throw new KinenixError('BadRow', `row ${index + 1}: ${fault}`, {
        type,
        rootCause: 'The page shows a row that breaks the rules of this step.',
        fix: 'Check that the rule names the right field; on_item_error: skip leaves such rows out.',
      });
    }
    skipped.push(`row ${index + 1}: ${fault}`);
    return [];
  });

  if (skipped[0]) context.note({ skipped: skipped.length, first_skipped: skipped[0] });
  if (kept.length >= rules.minRows) return kept;
  const message = `found ${counted(kept.length, 'row')}, but min_rows is ${rules.minRows}`;
  throw new KinenixError('TooFewRows', message, {
    type,
    rootCause: skipped[0]
      ? `${skipped.length} more were skipped, such as ${skipped[0]}.`
      : 'The page shows fewer than expected, or the selector no longer matches them.',
    fix: 'Compare the screenshot with the selector and the search that led to this page.',
  });
}

/** Turns its numeric cells into numbers, or says what is wrong with it. */
function convertRow(row: ValueMap, { required, numeric }: RowRules): string | undefined {
  const missing = required.find((key) => isBlank(row[key]));
  if (missing) return `'${missing}' is empty`;
  for (const key of numeric) {
    const cell = row[key];
    const number = isBlank(cell) ? null : numberIn(String(cell));
    if (number === undefined) return `'${key}' holds no clear number: '${cell}'`;
    row[key] = number;
  }
  return undefined;
}

function numberIn(text: string): Value | undefined {
  try {
    const found = firstNumber(text);
    return found && toValue(found);
  } catch {
    // It can be read in several ways, as 1.234,5 can.
    return undefined;
  }
}
