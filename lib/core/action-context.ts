import type { Value, ValueMap } from './value.ts';

/** What the engine lends an action for the length of one step. */
export interface ActionContext {
  /** Aborts on a stop signal or the run's time limit. Every wait must end on it. */
  readonly signal: AbortSignal;
  /** Where this flow's relative paths start. */
  readonly directory: string;
  readonly bundleDirectory: string;
  readonly config: ValueMap;
  /** The environment over the bundle's .env. */
  readonly env: Readonly<Record<string, string>>;
  /** True in On Error and Finally, and in the subflows that they call. */
  readonly inCleanup: boolean;
  readonly sessions: Sessions;
  readonly control: FlowControl;
  /** Keeps a value out of every record from now on. */
  hideSecret(secret: string): void;
  /** Learns which of a row's fields to hide, before a message quotes one. */
  hideSecretFields(row: ValueMap): void;
  /** Adds facts, such as a dialog's text, to the step's recorded output but not to its result. */
  note(facts: ValueMap): void;
  /** Tells whoever watches the run, once for each distinct message. */
  warn(message: string): void;
}

/** Something that outlives a step, such as the browser. The engine closes what is left open. */
export interface Session {
  close(): Promise<void>;
  /** Saves a picture of a failure at `screenshotPath`, creating its folder. Never hangs. */
  captureEvidence?(screenshotPath: string): Promise<Evidence>;
}

export interface Evidence {
  /** The path, when the picture was saved. */
  screenshot?: string;
  pageUrl?: string;
  pageTitle?: string;
}

export interface Sessions {
  get(name: string): Session | undefined;
  set(name: string, session: Session): void;
  /** Closes and forgets it, unless it was already open when this subflow was called. */
  close(name: string): Promise<void>;
}

/** The engine's side of the `logic.*` and `flow.*` actions. */
export interface FlowControl {
  setVariable(name: string, value: Value): void;
  /** Returns the list's new length. */
  append(name: string, items: readonly Value[]): number;
  /** The step's own `condition`, evaluated; undefined when it has none. */
  condition(): boolean | undefined;
  runBranch(taken: boolean): Promise<void>;
  /** Returns how many iterations began. */
  runLoop(loop: LoopRequest): Promise<number>;
  call(call: CallRequest): Promise<Value>;
  /** Once this step ends, leaves the loop, the item or the flow. */
  leave(what: 'loop' | 'item' | 'flow', value?: Value): void;
}

export interface LoopRequest {
  count: number;
  itemAt(index: number): Value;
  itemVariable: string;
  labelTemplate: string | undefined;
}

export interface CallRequest {
  target: string;
  inputs: ValueMap;
  /** From the subflow's variable to the caller's. */
  outputs: ValueMap;
  inheritConfig: boolean;
  shareSessions: boolean;
}
