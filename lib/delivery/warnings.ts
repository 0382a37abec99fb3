import type { Problem } from '../core/errors.ts';
import { explainError } from '../core/explain-error.ts';
import type { SetAside } from './backlog.ts';

/** What follows for the user, and then the error behind it, with its cause and fix. */
export function warning(consequence: string, thrown: unknown): Problem {
  const { message, rootCause, fix } = explainError(thrown);
  return { level: 'warning', message: `${consequence}: ${message}`, rootCause, fix };
}

export function setAsideWarning({ folder, reason }: SetAside): Problem {
  return {
    level: 'warning',
    message: `a run is set aside in ${folder}: ${reason}`,
    fix: "To send it again, move that folder up into outbox/ and run 'kinenix sync'.",
  };
}
