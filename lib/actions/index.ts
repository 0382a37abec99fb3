import type { Action } from '../core/action.ts';
import { csvActions } from './csv.ts';
import { dateActions } from './date.ts';
import { emailActions } from './email.ts';
import { excelActions } from './excel.ts';
import { fileActions } from './file.ts';
import { flowActions } from './flow.ts';
import { httpActions } from './http.ts';
import { logicActions } from './logic.ts';
import { webActions } from './web.ts';

// Validation loads every family, so each imports its libraries only inside `run`.
const families: readonly (readonly Action[])[] = [
  logicActions,
  flowActions,
  webActions,
  csvActions,
  excelActions,
  fileActions,
  dateActions,
  httpActions,
  emailActions,
];

export const ACTIONS: ReadonlyMap<string, Action> = new Map(
  families.flat().map((action) => [action.name, action]),
);
