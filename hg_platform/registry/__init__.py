"""MLflow: runs, versions, aliases and the promotion gate."""

import os

# MLflow reads these as it loads, and every module that imports it is below this one.
os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    MLFLOW_DISABLE_AGENT_HINT="true",
    MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT="true",
    MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR="false",
    # It would copy the current folder's lock file, whose index addresses may hold passwords, into each model.
    MLFLOW_UV_AUTO_DETECT="false",
    MLFLOW_LOG_UV_FILES="false",
)
# Its defaults wait some minutes for a server that is down.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
