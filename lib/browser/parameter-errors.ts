import { KinenixError } from '../core/errors.ts';

export function badParameter(message: string, fix: string): KinenixError {
  return new KinenixError('InvalidParameter', message, { fix, retryable: false });
}

export function emptyParameter(names: string): KinenixError {
  return badParameter(
    `the step's ${names} is empty`,
    'Check the data that supplies it. To do nothing when it is empty, give the step a condition.',
  );
}

/** Taken as left out, an empty one would quietly give the step another job. */
export function refuseEmpty(parameters: Record<string, string | undefined>): void {
  for (const [name, text] of Object.entries(parameters)) {
    if (text?.trim() === '') throw emptyParameter(`'${name}'`);
  }
}
