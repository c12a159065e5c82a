"""Makes Ray's workers by forking a process that has already imported Ray and the actors.

Left alone, Ray starts two interpreters for each actor, and both import Ray. Here it runs this file instead, which
imports next to nothing and passes its arguments and environment to the nursery.
"""

import marshal
import os
import sys
from _socket import AF_UNIX, SOCK_SEQPACKET, socket

MOST_REQUEST_BYTES = 2**20


def worker_command(address: str) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, address]


def open_nursery(address: str) -> None:
    """Call it before this process has a second thread. `address` is a path in a private folder."""
    import gc

    listener = socket(AF_UNIX, SOCK_SEQPACKET)
    listener.bind(address)
    listener.listen(256)
    gc.freeze()  # or each worker's collector would copy the pages that they all share
    if os.fork() == 0:
        try:
            _become_worker(*_await_birth(listener))
        finally:
            os._exit(1)
    listener.close()


def _await_birth(listener: socket) -> tuple[list[str], dict[str, str]]:
    """Returns only in a new child."""
    import signal

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        caller = listener._accept()[0]  # type: ignore[attr-defined]
        request = os.read(caller, MOST_REQUEST_BYTES)
        os.close(caller)
        if request and os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return marshal.loads(request)  # type: ignore[no-any-return]


def _become_worker(arguments: list[str], environment: dict[str, str]) -> None:
    from ray._private.workers.default_worker import initialize_default_worker

    os.setpgid(0, 0)  # Ray ends a worker's group with it
    os.environ.update(environment)
    initialize_default_worker([word for word in arguments if not word.startswith("--language=")])[1].main_loop()


if __name__ == "__main__":
    line = socket(AF_UNIX, SOCK_SEQPACKET)
    line.connect(sys.argv[1])
    line.send(marshal.dumps((sys.argv[2:], dict(os.environ))))
