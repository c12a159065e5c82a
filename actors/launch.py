"""Starts Ray's driver for a run, out of the caller's process, and follows it. This module does not import Ray."""

import os
import secrets
import subprocess
import sys
from collections.abc import Generator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from arena.errors import BadInput, EngineFault
from arena.janitor import janitor_command, make_scratch
from arena.run.progress import Progress

EVERY_RAY = {
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or Ray uploads the working folder under `uv run`
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
LOCAL_RAY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # stay on loopback, and do not find an address by way of a DNS server
    "RAY_AUTH_MODE": "token",  # loopback is open to the machine's other users
    "RAY_worker_niceness": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_event_stats": "0",
    "RAY_start_python_gc_manager_thread": "0",
    "RAY_core_worker_internal_heartbeat_ms": "5000",
    "RAY_report_worker_backlog_interval_ms": "10000",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_debug_dump_period_milliseconds": "0",
    "RAY_get_check_signal_interval_milliseconds": "5000",
}


class Order(Struct, frozen=True):
    folder: str
    jobs: int | None
    address: str | None


class Report(Struct, frozen=True):
    progress: Progress | None = None
    error: str | None = None
    bad_input: bool = False


def _environment(order: Order) -> dict[str, str]:
    if order.address:
        return {**os.environ, **EVERY_RAY}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return {**inherited, **EVERY_RAY, **LOCAL_RAY, "RAY_AUTH_TOKEN": secrets.token_hex(32)}


def play_run(order: Order, lock: BinaryIO) -> Generator[Progress, None, None]:
    """Ends when the run does. However it ends, or this process does, nothing of the run is left on this machine.

    The janitor shares `lock` until it has ended everything that could write to the run's folder.
    """
    scratch = make_scratch()
    driver = (sys.executable, "-P", "-m", "actors.driver", msgspec.json.encode(order).decode())
    with (
        (scratch / "driver.log").open("w+b") as log,
        subprocess.Popen(
            janitor_command(scratch, *driver),
            cwd=scratch,  # Ray puts the driver's folder on each worker's path, and a user's may hold a pilot.py
            env=_environment(order),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        ) as janitor,
    ):
        assert janitor.stdout
        for line in janitor.stdout:
            report = msgspec.json.decode(line, type=Report)
            if report.progress is None:
                raise (BadInput if report.bad_input else EngineFault)(report.error)
            yield report.progress
            if report.progress.over:
                return
        log.seek(max(log.seek(0, os.SEEK_END) - 2000, 0))
        raise EngineFault(f"Ray's driver ended before the run did. {log.read().decode(errors='replace')}".strip())
