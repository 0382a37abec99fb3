import type { Section } from '../records/types.ts';

/** What can cut a step short. */
export interface Stops {
  /** Aborts on a stop signal. */
  interrupt: AbortSignal;
  /** Aborts on that, or when the run's time is up. */
  any: AbortSignal;
}

/** On Error outlasts the time limit, and Finally a stop signal too. */
export function stopsFor(section: Section, around: Stops): Stops {
  if (section === 'steps') return around;
  const interrupt = section === 'on_error' ? around.interrupt : new AbortController().signal;
  return { interrupt, any: interrupt };
}
