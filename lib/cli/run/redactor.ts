import type { Problem } from '../../core/errors.ts';
import type { ValueMap } from '../../core/value.ts';
import type { CheckedBundle } from '../../flow/check-bundle.ts';
import { hubSecrets } from '../../hub/credentials.ts';
import { Redactor } from '../../records/redaction/redactor.ts';

/** A redactor that knows every secret which can be known before step 1. */
export function createRedactor(checked: CheckedBundle, variables: ValueMap): Redactor {
  const { bundle, program } = checked;
  const redactor = new Redactor(bundle.config);
  for (const { ownConfig } of program?.files ?? []) {
    if (ownConfig) redactor.learnConfig(ownConfig);
  }
  redactor.learnInside(variables);

  redactor.learnEnvironment(bundle.env);
  redactor.learnEnvironment(bundle.dotenv);
  for (const name of program?.envNames ?? []) {
    redactor.learnSecret([bundle.env[name] ?? null, bundle.dotenv[name] ?? null]);
  }
  redactor.learnSecret(hubSecrets());
  return redactor;
}

export function redactProblem(problem: Problem, redactor: Redactor): Problem {
  const { level, message, place, rootCause, fix } = problem;
  return {
    level,
    message: redactor.text(message),
    place: place && { ...place, source: place.source && redactor.text(place.source) },
    rootCause: rootCause && redactor.text(rootCause),
    fix: fix && redactor.text(fix),
  };
}
