import { dropdownActions } from './web/dropdowns.ts';
import { inputActions } from './web/input.ts';
import { pageActions } from './web/pages.ts';
import { readingActions } from './web/reading.ts';
import { rowActions } from './web/rows.ts';
import { transferActions } from './web/transfer.ts';

export const webActions = [
  ...pageActions,
  ...inputActions,
  ...dropdownActions,
  ...transferActions,
  ...readingActions,
  ...rowActions,
];
