import type { ValueMap } from '../core/value.ts';
import type { Flow, Step } from './compiled.ts';

export interface Bundle {
  directory: string;
  /** With the file given by `--config` merged over it. */
  config: ValueMap;
  /** The environment over .env. */
  env: Record<string, string>;
  /** .env alone: a secret in it is one even where the environment overrides it. */
  dotenv: Record<string, string>;
}

/** A compiled flow and where it came from. */
export interface FlowFile {
  flow: Flow;
  /** As messages and records name it: `subflows/one.md`, `@shared/login.md`. */
  file: string;
  /** Where its relative paths start. */
  directory: string;
  /** Set for a `@shared` flow, which does not simply use its caller's config. */
  ownConfig?: ValueMap;
  stepsById: ReadonlyMap<string, Step>;
}

/** A bundle that passed validation: what the engine runs. */
export interface Program {
  bundle: Bundle;
  main: FlowFile;
  /** The main flow, and each subflow that is named without `${...}`. */
  files: readonly FlowFile[];
  /** Each NAME that those files read as `${env.NAME}`. */
  envNames: ReadonlySet<string>;
  /**
   * The target of a `flow.call`. One that validation could not know is loaded and checked on
   * first use, and throws when it is missing or invalid.
   */
  subflow(target: string, caller: FlowFile, inputNames: readonly string[]): Promise<FlowFile>;
}
