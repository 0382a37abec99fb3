import type { Section } from '../../records/types.ts';

/** A row of v_failures. Old workers leave nearly any fact out. */
export interface Failure {
  failure_id: number | null;
  execution_id: string;
  run_id: string | null;
  failed_at: string;
  flow_name: string;
  worker_id: string;
  section: Section | null;
  step_name: string | null;
  action: string | null;
  step_path: string | null;
  subflow: string | null;
  file: string | null;
  line: number | null;
  loop_item: string | null;
  loop_index: number | null;
  loop_of: number | null;
  retries: number | null;
  handled: string;
  error_type: string | null;
  exception: string | null;
  message: string | null;
  root_cause: string | null;
  suggested_fix: string | null;
  screenshot: string | null;
  page_url: string | null;
}

export type FailedItem = Pick<Failure, 'loop_item' | 'loop_index' | 'loop_of'>;
export type FailedRun = Pick<Failure, 'execution_id' | 'run_id' | 'worker_id' | 'failed_at'>;
