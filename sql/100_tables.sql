-- Nearly every column may be NULL, since rows of a Python Hub are copied in as they are.

CREATE TABLE workers (
  id TEXT PRIMARY KEY,
  name TEXT,
  ip_address TEXT,
  os_info TEXT,
  status TEXT,
  current_task TEXT,
  cpu_percent REAL,
  ram_usage, -- No type: workers send a number or text, and either is kept as it came.
  last_heartbeat TEXT,
  kinenix_version TEXT,
  clock_offset_seconds INTEGER
);

CREATE TABLE executions (
  id TEXT PRIMARY KEY,
  worker_id TEXT,
  flow_name TEXT,
  status TEXT,
  start_time TEXT,
  end_time TEXT,
  duration_seconds REAL,
  has_error INTEGER,
  failed_step_id TEXT,
  failed_step_name TEXT,
  error_type TEXT,
  exception_class TEXT,
  error_message TEXT,
  screenshot_path TEXT,
  created_at TEXT,
  run_id TEXT,
  last_heard_at TEXT,
  step_count INTEGER NOT NULL DEFAULT 0,
  acknowledged_seq INTEGER NOT NULL DEFAULT 0,
  expect_every_seconds REAL,
  clock_offset_seconds INTEGER,
  local_start_time TEXT,
  current_step TEXT,
  details TEXT,
  raw_log TEXT -- Last, so that no other column is read from behind megabytes of it.
);

CREATE UNIQUE INDEX executions_by_run ON executions (run_id, worker_id);
CREATE INDEX executions_by_start ON executions (start_time);
CREATE INDEX executions_by_flow ON executions (flow_name, start_time, status);
CREATE INDEX executions_by_worker ON executions (worker_id, start_time);
-- So that all steps can be counted without reading a run or a step.
CREATE INDEX executions_by_size ON executions (step_count);
CREATE INDEX executions_unsuccessful ON executions (status, start_time) WHERE status != 'success';
CREATE INDEX executions_running ON executions (last_heard_at) WHERE status = 'running';

CREATE TABLE step_results (
  id INTEGER PRIMARY KEY,
  execution_id TEXT,
  seq INTEGER,
  section TEXT,
  step_id TEXT,
  step_name TEXT,
  action TEXT,
  status TEXT,
  started_at TEXT,
  duration_seconds REAL,
  details TEXT
);

CREATE UNIQUE INDEX step_results_by_run ON step_results (execution_id, seq);
CREATE INDEX step_results_by_start ON step_results (started_at);

CREATE TABLE failures (
  id INTEGER PRIMARY KEY,
  execution_id TEXT,
  step_result_id INTEGER,
  failed_at TEXT,
  flow_name TEXT,
  worker_id TEXT,
  step_name TEXT,
  action TEXT,
  error_type TEXT,
  handled TEXT,
  message TEXT,
  received_at TEXT,
  details TEXT
);

CREATE INDEX failures_by_time ON failures (failed_at);
CREATE INDEX failures_by_flow ON failures (flow_name, failed_at);
CREATE INDEX failures_by_arrival ON failures (received_at, failed_at);
CREATE INDEX failures_by_run ON failures (execution_id, step_result_id);
