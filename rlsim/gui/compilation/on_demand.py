"""Has a child process compile any kernel that the window finds missing from the cache.

numba's compiler is Python. In the window's own process it would hold the GIL for seconds, and 130 MB until exit.
"""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from numba.core.serialize import dumps

from rlsim.core.children import follow_parent
from rlsim.numerics.jit import kernel

_IDLE_SECONDS = 10  # the child process then ends, to free its memory


class ChildCompiler:
    """One of `COMPILERS` in `rlsim.numerics.kernel_cache`. numba's lock lets only one thread ask at a time."""

    def __init__(self) -> None:
        self._child: Any = None

    def __call__(self, function: Callable[..., Any], signature: Any) -> None:
        # Send the name where there is one. Pickling would copy rules that have no importable name, unknown to numba.
        sent = function if function.__closure__ else f"{function.__module__}:{function.__name__}"
        with suppress(OSError, EOFError):  # the window then compiles it itself
            if not (self._child and self._child.is_alive()):
                self._pipe, theirs = multiprocessing.Pipe()
                with theirs:
                    self._child = start_child(_serve, theirs)
            self._pipe.send_bytes(dumps((sent, signature)))
            self._pipe.recv()


def start_child(work: Callable[[Any], None], argument: object) -> multiprocessing.process.BaseProcess:
    """Call `work(argument)` in a process that ends when this one does."""
    child = multiprocessing.get_context("spawn").Process(target=_as_child, args=(work, argument), daemon=True)
    child.start()
    return child


def _as_child(work: Callable[[Any], None], argument: object) -> None:
    follow_parent()
    work(argument)


def _serve(pipe: Connection) -> None:
    with suppress(EOFError):
        while pipe.poll(_IDLE_SECONDS):
            sent, signature = pipe.recv()
            (resolve_name(sent) if isinstance(sent, str) else kernel(sent)).compile(signature)
            pipe.send(None)
