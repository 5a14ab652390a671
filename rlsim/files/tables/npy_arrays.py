"""An array that `numpy.save` wrote, as a table like any other."""

import io

import numpy as np

from rlsim.core.errors import InputError

MAX_ENTRIES = 5_000_000


def is_npy(data: bytes) -> bool:
    return data.startswith(b"\x93NUMPY")


def npy_text(data: bytes) -> str:
    """Its numbers with tabs between them. An array of (rows, columns, actions) gets a line for each cell."""
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
        if array.dtype.kind == "U":  # NumPy would make a text of any bytes, which Python then cannot handle
            array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    except Exception:  # NumPy's parser of the header raises errors of many kinds
        raise InputError(
            "it is damaged, or holds Python objects, which rlsim never loads. Save an array of numbers, or JSON."
        ) from None
    if not 0 < array.size <= MAX_ENTRIES:
        raise InputError(f"the array has {array.size:,} entries, and should have from 1 to {MAX_ENTRIES:,}.")
    rows = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 1).tolist()
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)
