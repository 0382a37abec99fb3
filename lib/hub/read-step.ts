import type { ErrorType } from '../core/errors.ts';
import { isMap, type Value, type ValueMap } from '../core/value.ts';
import type {
  FailureFacts,
  Handled,
  LoopFacts,
  Section,
  StepPosition,
  StepRecord,
  StepStatus,
} from '../records/types.ts';
import { countField, mapField, numberField, switchField, textField } from './fields.ts';

/** Also keeps an output's nesting below the 1,000 levels at which SQLite refuses to read JSON. */
const OUTPUT_CHARACTERS = 1500;

export function readPosition(raw: ValueMap): StepPosition {
  const stepId = textField(raw.step_id);
  const name = textField(raw.step_name) ?? stepId ?? '(unnamed step)';
  return {
    section: (textField(raw.section) ?? 'steps') as Section,
    step_id: stepId ?? '',
    step_name: name,
    action: textField(raw.action) ?? '',
    file: textField(raw.file),
    line: countField(raw.line),
    path: textField(raw.path) ?? name,
    subflow: textField(raw.subflow),
    loop: isMap(raw.loop) ? readLoop(raw.loop) : null,
    start_time: textField(raw.start_time) ?? '',
  };
}

function readLoop(raw: ValueMap): LoopFacts {
  return {
    index: countField(raw.index) ?? 0,
    of: countField(raw.of) ?? 0,
    item: textField(raw.item) ?? '',
  };
}

/** A step as any worker sent it, with a neutral value for whatever is missing or odd. */
export function readStep(raw: ValueMap, seq: number, keepsOutput: boolean): StepRecord {
  const step = readPosition(raw) as StepRecord;
  step.seq = seq;
  step.status = readStatus(raw);
  step.end_time = textField(raw.end_time) ?? step.start_time;
  step.duration_seconds = numberField(raw.duration_seconds) ?? 0;
  step.retries = countField(raw.retries) ?? 0;
  step.output = keepsOutput ? readOutput(raw.output ?? null) : null;
  step.trigger_seq = countField(raw.trigger_seq) ?? undefined;
  if (step.status === 'failed') {
    step.error_type = readErrorType(raw.error_type);
    step.error_message = textField(raw.error_message) ?? NO_MESSAGE;
    step.failure = readFailure(mapField(raw.failure));
  }
  return step;
}

export const NO_MESSAGE = 'the worker recorded no message';

function readStatus(raw: ValueMap): StepStatus {
  const status = textField(raw.status)?.toLowerCase();
  if (status === 'success' || status === 'skipped' || status === 'failed') return status;
  const looksFailed = status === 'error' || textField(raw.error_message) || isMap(raw.failure);
  return looksFailed ? 'failed' : ((status ?? 'success') as StepStatus);
}

function readErrorType(value: unknown): ErrorType {
  return textField(value)?.toLowerCase().startsWith('business') ? 'Business' : 'Technical';
}

function readFailure(raw: ValueMap): FailureFacts {
  return {
    exception: textField(raw.exception) ?? 'Error',
    root_cause: textField(raw.root_cause) ?? 'Unknown: the worker recorded no cause.',
    suggested_fix: textField(raw.suggested_fix) ?? "Read the run's log on the worker.",
    screenshot: textField(raw.screenshot),
    page_url: textField(raw.page_url),
    page_title: textField(raw.page_title),
    handled: (textField(raw.handled) ?? 'continued') as Handled,
    from_subflow: switchField(raw.from_subflow) ?? false,
    from_sub_step: switchField(raw.from_sub_step) ?? false,
  };
}

function readOutput(output: Value): Value {
  if (typeof output === 'string') return output.slice(0, OUTPUT_CHARACTERS);
  if (typeof output !== 'object' || output === null) return output;
  try {
    const json = JSON.stringify(output);
    return json.length > OUTPUT_CHARACTERS ? json.slice(0, OUTPUT_CHARACTERS) : output;
  } catch {
    return '(nested too deeply)';
  }
}
