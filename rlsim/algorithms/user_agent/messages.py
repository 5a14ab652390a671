"""Messages between rlsim and an agent's process: a line of JSON, then the bytes of the arrays that it lists.

Only numbers and text come back, so nothing that a student's code made can run in the window's process.
"""

import json
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rlsim.algorithms.engine.agent import PROGRESS, STEP, UPDATE
from rlsim.algorithms.engine.allocator import record_dtype
from rlsim.algorithms.engine.world_steps import OUTSIDE

Arrays = Mapping[str, NDArray[Any]]

SETTINGS = record_dtype(gamma=float)

_RECORDS = {STEP: "step", PROGRESS: "progress", UPDATE: "update", SETTINGS: "settings", OUTSIDE: "outside"}
_KINDS = {name: kind for kind, name in _RECORDS.items()}


def send(pipe: IO[bytes], message: Mapping[str, Any], arrays: Arrays) -> None:
    listed = [(name, _RECORDS.get(array.dtype, array.dtype.str), array.shape) for name, array in arrays.items()]
    pipe.write(b"".join([json.dumps([message, listed]).encode(), b"\n", *(each.tobytes() for each in arrays.values())]))
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Raises `EOFError` once the other process is gone."""
    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    message, listed = json.loads(line)
    arrays = {name: np.empty(shape, _KINDS.get(kind, kind)) for name, kind, shape in listed}
    for array in arrays.values():
        if len(data := pipe.read(array.nbytes)) < array.nbytes:
            raise EOFError
        array.reshape(-1).view(np.uint8)[:] = np.frombuffer(data, np.uint8)
    return message, arrays
