"""`ui`."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hg_platform.cli.options import with_home

if TYPE_CHECKING:
    from hg_platform.home import Home

LOOPBACK = "127.0.0.1"
_PORT = click.IntRange(1, 65535)
_SECONDS_TO_STOP = 30


@click.command()
@click.option("--port", type=_PORT, default=3000, show_default=True, help="Dagster's port.")
@click.option("--mlflow-port", type=_PORT, default=5000, show_default=True, help="MLflow's port.")
@click.option(
    "--automation/--no-automation", default=True, help="Run the sensors and schedules.  [default: on]"
)
@with_home
def ui(home: "Home", port: int, mlflow_port: int, automation: bool) -> None:
    """Serve Dagster and MLflow on this machine, and keep publishing, until Ctrl-C."""
    import hg_platform.registry  # noqa: F401  (It turns MLflow's telemetry off, here and so in the servers.)
    from hg_platform.orchestration.launching import prepared_dagster_home

    embedded = not home.mlflow_uri.startswith("http")
    mlflow_ui = f"http://{LOOPBACK}:{mlflow_port}" if embedded else home.settings.mlflow_ui
    environment = os.environ | {
        "DAGSTER_HOME": str(prepared_dagster_home(home)),
        "HG_HOME": str(home.settings.home),
        "HG_STORE": home.settings.store or "",
        "HG_MLFLOW_UI": mlflow_ui,
        "HG_OPERATION__AUTOMATION": str(automation),
        "MLFLOW_BACKEND_STORE_URI": home.mlflow_uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    commands = {
        port: ["dagster", "dev", "--module-name", "hg_platform.definitions", "--log-level", "warning"]
    }
    if embedded:
        artifacts = ["--artifacts-destination", str(home.folder / "mlflow")]
        commands[mlflow_port] = ["mlflow", "server", "--workers", "1", *artifacts]
    for number in commands:
        _require_free(number)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as servers:
        started = [
            servers.enter_context(_server(*each, home.folder, environment)) for each in commands.items()
        ]
        click.echo(
            f"Dagster: http://{LOOPBACK}:{port}\nMLflow:  {mlflow_ui}\nThey take a few seconds to start."
        )
        while all(server.poll() is None for server in started):
            time.sleep(1)
        raise click.ClickException("A server stopped. Its messages are above.")


def _require_free(port: int) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        raise click.UsageError(
            f"Port {port} is in use. Choose another with --port or --mlflow-port."
        ) from None


@contextmanager
def _server(
    port: int, command: list[str], folder: Path, environment: dict[str, str]
) -> Iterator[subprocess.Popen]:
    whole = [sys.executable, "-m", *command, "--host", LOOPBACK, "--port", str(port)]
    server = subprocess.Popen(whole, cwd=folder, env=environment, stdout=sys.stderr, start_new_session=True)
    try:
        yield server
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(_SECONDS_TO_STOP)
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
