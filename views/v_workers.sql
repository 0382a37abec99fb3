SELECT
  id AS worker_id,
  name,
  kinenix_version,
  last_heartbeat,
  iif(last_heartbeat >= datetime('now', '-90 seconds'), status, 'silent') AS status,
  current_task,
  clock_offset_seconds,
  ip_address,
  os_info,
  cpu_percent,
  ram_usage
FROM workers
