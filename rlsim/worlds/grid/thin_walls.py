"""Walls that lie between cells. A file holds them as rows like the map's, with one character for each cell."""

from collections.abc import Sequence

import numpy as np

from rlsim.core.arrays import Ints

RIGHT, BELOW = 1, 2  # the bits of a cell's walls
CHARACTERS = ".|_J"  # no wall, one on the right, one below, and both

_BYTES = np.frombuffer(CHARACTERS.encode(), np.uint8)
_BITS = np.zeros(128, np.uint8)
_BITS[_BYTES] = range(len(CHARACTERS))


def wall_bits(rows: Sequence[str], shape: tuple[int, int]) -> Ints:
    """The walls of each cell of a map of this shape. The rows are cut or extended to fit it."""
    height, width = shape
    text = "".join(row[:width].ljust(width, ".") for row in rows[:height]).ljust(height * width, ".")
    return _BITS[np.frombuffer(text.encode(), np.uint8)].reshape(shape)


def wall_rows(bits: Ints) -> tuple[str, ...]:
    """The rows for a file, or none if there is no wall. The map's edge is a wall already, so it is left out."""
    inside = bits.astype(np.uint8)
    inside[:, -1] &= BELOW
    inside[-1] &= RIGHT
    return tuple(row.tobytes().decode() for row in _BYTES[inside]) if inside.any() else ()


def side_of(cells: Ints, side: str) -> tuple[tuple[Ints, Ints], int]:
    """Where the walls on one side of these cells are held: an index into the bits, and the bit."""
    rows, columns = (cells - (side == "up", side == "left")).T  # −1 is the far edge, which `wall_rows` leaves out
    return (rows, columns), BELOW if side in ("up", "down") else RIGHT
