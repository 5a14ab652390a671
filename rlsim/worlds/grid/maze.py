"""Random mazes."""

import numpy as np

from rlsim.core.arrays import Flags
from rlsim.core.errors import InputError
from rlsim.worlds.grid.compiler import Grid
from rlsim.worlds.grid.edits import with_map
from rlsim.worlds.grid.tiles import Tile


def generate_maze(grid: Grid, seed: int) -> Grid:
    """A maze of the grid's size and rules, with exactly one way between any two open cells.

    It starts at the top left, and a goal that pays 1 lies at the bottom right.
    """
    height, width = grid.layout.shape
    if max(height, width) < 3:
        raise InputError("a maze needs at least 3 rows or 3 columns. Make the grid larger.")
    drawn = np.where(_passages(height, width, np.random.default_rng(seed)), b".", b"#")
    drawn[0, 0], drawn[(height - 1) // 2 * 2, (width - 1) // 2 * 2] = b"S", b"+"
    blank = grid.model_copy(update={"policy": {}, "move_rewards": (), "thin_walls": ()})
    return with_map(blank, (row.tobytes().decode() for row in drawn), {"+": Tile(reward=1, terminal=True)})


def _passages(height: int, width: int, random: np.random.Generator) -> Flags:
    """Rooms lie where row and column are even, and are joined by the spanning tree of random weights."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    rooms = np.arange(height * width).reshape(height, width)[::2, ::2]
    first = np.append(rooms[:, :-1], rooms[:-1])
    second = np.append(rooms[:, 1:], rooms[1:])
    doors = coo_array((1 + random.random(len(first)), (first, second)), shape=(height * width,) * 2)
    passages = np.zeros((height, width), bool)
    passages[::2, ::2] = True
    passages.flat[np.add(*minimum_spanning_tree(doors).nonzero()) // 2] = True
    # An even size leaves a last row or column with no rooms. Dead ends keep it from being one long wall.
    for edge, size in (passages[-1, :-2:2], height), (passages[:-2:2, -1], width):
        if size % 2 == 0:
            edge[:] = random.random(len(edge)) < 0.6
    return passages
