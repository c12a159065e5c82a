import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from actors.attempt import Attempt, Site
from actors.host import HostActor
from actors.wire import QUEUE_LENGTH, Link, endpoint
from arena.errors import EngineFault
from arena.plan import Limits
from arena.run.schedule import plan_match
from tests.support import resolved

LARGE = bytes(2**18)


def test_a_full_queue_fails_aloud_and_what_it_took_arrives_in_order(tmp_path):
    address, sent = endpoint(tmp_path, "line"), 0
    with closing(Link(address, int, "the reader", 0.2)) as writer, pytest.raises(EngineFault, match="stopped reading"):
        while True:
            writer.send(sent)
            sent += 1
    assert 0 < sent <= 2 * QUEUE_LENGTH
    with closing(Link(address, int, "the writer", 30, listen=True)) as reader:
        assert [reader.receive() for _ in range(sent)] == list(range(sent))


def test_a_slow_reader_loses_nothing(tmp_path):
    address = endpoint(tmp_path, "line")

    def write():
        with closing(Link(address, int, "the reader", 30)) as writer:
            for number in range(100):
                writer.send((number, LARGE))

    with ThreadPoolExecutor() as pool, closing(Link(address, tuple[int, bytes], "it", 30, listen=True)) as reader:
        writing = pool.submit(write)
        time.sleep(0.2)
        assert [reader.receive()[0] for _ in range(100)] == list(range(100))
        writing.result()


def test_the_host_names_the_seat_that_never_came(tmp_path):
    plan = replace(plan_match(resolved(game="fake", tanks=3)[0], 1), limits=Limits(1, 0.5, 0.5))
    attempt = Attempt(plan, Site(tmp_path), 1, [])
    with closing(Link(attempt.seat_address(0), int, "the host", 30)) as first:
        first.send(b"")
        with pytest.raises(EngineFault, match="seat 1 did not answer"):
            HostActor().play(attempt, SimpleNamespace())
