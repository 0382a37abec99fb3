import { EXIT, type ExitCode } from './exit-codes.ts';

export type ErrorType = 'Technical' | 'Business';

export interface Place {
  /** As the user knows it: relative to the bundle, or `@shared/name.md`. */
  file: string;
  line?: number;
  /** The text of that line. */
  source?: string;
}

/** What the one printer shows, for findings at the desk and failures at night alike. */
export interface Problem {
  level: 'error' | 'warning';
  message: string;
  place?: Place;
  rootCause?: string;
  fix?: string;
}

export interface ErrorFacts {
  /** Why it happened, in plain words. Leave it out when the message says it all. */
  rootCause?: string;
  /** What the user should do about it. */
  fix?: string;
  place?: Place;
  type?: ErrorType;
  /** False when a second try could do harm, as after a mail that reached some recipients. */
  retryable?: boolean;
  exitCode?: ExitCode;
}

/** Every error that a user may see. `name` is recorded as the failure's `exception`. */
export class KinenixError extends Error implements Problem {
  readonly level = 'error';
  readonly rootCause: string | undefined;
  readonly fix: string | undefined;
  readonly place: Place | undefined;
  readonly type: ErrorType;
  readonly retryable: boolean;
  readonly exitCode: ExitCode;

  constructor(name: string, message: string, facts: ErrorFacts = {}) {
    super(message);
    this.name = name;
    this.rootCause = facts.rootCause;
    this.fix = facts.fix;
    this.place = facts.place;
    this.type = facts.type ?? 'Technical';
    this.retryable = facts.retryable ?? this.type === 'Technical';
    this.exitCode =
      facts.exitCode ?? (this.type === 'Business' ? EXIT.businessFailure : EXIT.technicalFailure);
  }
}

export function wrongUse(message: string, fix?: string): KinenixError {
  return new KinenixError('WrongUse', message, { fix, exitCode: EXIT.wrongUse });
}
