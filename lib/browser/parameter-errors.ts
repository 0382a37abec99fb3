import { KinenixError } from '../core/errors.ts';

export function emptyParameter(names: string): KinenixError {
  return new KinenixError('InvalidParameter', `the step's ${names} is empty`, {
    fix: 'Check the data that supplies it. To do nothing when it is empty, give the step a condition.',
  });
}

export function badParameter(message: string, fix: string): KinenixError {
  return new KinenixError('InvalidParameter', message, { fix, retryable: false });
}
