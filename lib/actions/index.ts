import type { Action } from '../core/action.ts';

// Validation loads every family, so each imports its libraries only inside `run`.
const families: readonly (readonly Action[])[] = [];

export const ACTIONS: ReadonlyMap<string, Action> = new Map(
  families.flat().map((action) => [action.name, action]),
);
