telemetry:
  enabled: false

nux:
  enabled: false

storage:
  postgres:
    postgres_url: {env: DAGSTER_DB}

# A whole run goes to one worker. A large load is several runs, so it spreads over them.
run_launcher:
  module: dagster_celery.launcher
  class: CeleryRunLauncher
  config:
    broker: {env: CELERY_BROKER_URL}
    backend: {env: CELERY_RESULT_BACKEND}

run_coordinator:
  module: dagster.core.run_coordinator
  class: QueuedRunCoordinator
  config:
    max_concurrent_runs: {env: WORKERS}

# The workers share no disk with the webserver. What they log reaches it through PostgreSQL.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

python_logs:
  python_log_level: INFO
  managed_python_loggers:
    - hg_platform

# A slow source must not hold up the other sensors.
sensors:
  use_threads: true
  num_workers: 4

retention:
  sensor:
    purge_after_days:
      skipped: 7
      failure: 30
      success: 365
