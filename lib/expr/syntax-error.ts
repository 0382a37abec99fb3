import { KinenixError } from '../core/errors.ts';

export function syntaxError(problem: string, source: string, fix: string): KinenixError {
  return new KinenixError('InvalidExpression', `${problem} in ${source}`, {
    fix,
    retryable: false,
  });
}
