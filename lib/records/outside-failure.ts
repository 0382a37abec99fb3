// For a run that was stopped from outside the engine: refused at its start, or killed.
import type { FailureFacts, RunHeader, StepPosition } from './types.ts';

export function beforeFirstStep(header: RunHeader): StepPosition {
  return {
    section: 'steps',
    step_id: 'start',
    step_name: 'Start',
    action: '',
    file: null,
    line: null,
    path: `${header.flow_name} > Start`,
    subflow: null,
    loop: null,
    start_time: header.start_time,
  };
}

export function outsideFailure(
  facts: Pick<FailureFacts, 'exception' | 'root_cause' | 'suggested_fix'>,
): FailureFacts {
  return {
    ...facts,
    screenshot: null,
    page_url: null,
    page_title: null,
    handled: 'stopped',
    from_subflow: false,
    from_sub_step: false,
  };
}
