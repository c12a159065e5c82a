"""Ray's driver: a process of its own under the janitor, so that Ray never touches a user's program.

It writes one line of JSON for each `Report` to standard output. launch.py starts it.
"""

import os
import sys
import warnings
from pathlib import Path

import msgspec
import ray
from ray.exceptions import RayTaskError

from actors.coordinator import CoordinatorActor
from actors.crew import spawn
from actors.launch import Order, Report
from arena.errors import BadInput

REPORT_SECONDS = 0.5
OBJECT_STORE_BYTES = 512 * 2**20


def connect(order: Order) -> None:
    quiet = {"log_to_driver": False, "logging_level": "ERROR"}
    if order.address:
        try:
            ray.init(order.address, **quiet)  # type: ignore[arg-type]
        except (ConnectionError, ValueError) as error:
            raise BadInput(f"address: no Ray cluster answers at {order.address}: {error}") from None
        return
    ray.init(
        "local",
        num_cpus=order.jobs,
        num_gpus=0,
        resources={"TPU": 0},
        object_store_memory=OBJECT_STORE_BYTES,
        include_dashboard=False,
        _temp_dir=str(Path.cwd() / "ray"),
        **quiet,  # type: ignore[arg-type]
    )


def main(order: Order) -> None:
    reports = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore", FutureWarning)

    def report(news: Report) -> None:
        reports.write(msgspec.json.encode(news) + b"\n")

    try:
        connect(order)
        coordinator = spawn(CoordinatorActor, ray.get_runtime_context().get_node_id(), Path(order.folder))
        playing = coordinator.play.remote(order.jobs)
        while not ray.wait([playing], timeout=REPORT_SECONDS)[0]:
            report(Report(ray.get(coordinator.progress.remote())))
        ray.get(playing)
        report(Report(ray.get(coordinator.progress.remote())))
    except (RayTaskError, BadInput) as error:
        cause = getattr(error, "cause", error)
        report(Report(error=str(cause), bad_input=isinstance(cause, BadInput)))
    os._exit(0)  # the janitor ends Ray far sooner than Ray ends itself


if __name__ == "__main__":
    main(msgspec.json.decode(sys.argv[1], type=Order))
