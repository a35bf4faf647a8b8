telemetry:
  enabled: false

nux:
  enabled: false

python_logs:
  python_log_level: INFO
  managed_python_loggers:
    - hg_platform

# Two runs at once are safe, since the store orders its writers, but they would repeat each other's work.
concurrency:
  runs:
    max_concurrent_runs: 2

retention:
  sensor:
    purge_after_days:
      skipped: 7
      failure: 30
      success: 365

# A slow source must not hold up the other sensors.
sensors:
  use_threads: true
  num_workers: 4
