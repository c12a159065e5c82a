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
from actors.rayhost import start_node
from arena.errors import BadInput
from arena.games import find_game
from arena.run.folder import RunFolder

REPORT_SECONDS = 0.5


def connect(order: Order) -> None:
    quiet = {"log_to_driver": False, "logging_level": "ERROR"}
    if order.address:
        try:
            ray.init(order.address, **quiet)  # type: ignore[arg-type]
        except (ConnectionError, ValueError) as error:
            raise BadInput(f"address: no Ray cluster answers at {order.address}: {error}") from None
        return
    find_game(RunFolder(order.folder).record().game).types()  # imported once, here, for every worker
    node = start_node(Path.cwd(), order.jobs or 1)
    ray.init(node.gcs_address, _temp_dir=node.temp_dir, **quiet)  # type: ignore[arg-type]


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
