"""The Dyna maze with its cells split ever finer (Peng and Williams, 1993; Sutton and Barto, example 8.4)."""

from collections.abc import Iterator
from typing import Annotated

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

_MAZE = (".........", ".....#...", "..#......", "S.#....#.", "..#....#.", ".......#G")  # from the bottom row up
_MOVES = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}

gamma = 0.95
axes = ["x", "y"]
actions = list(_MOVES)


def _cell_size(doublings: int) -> tuple[int, int]:
    """The width and the height are doubled in turn."""
    return 2 ** ((doublings + 1) // 2), 2 ** (doublings // 2)


def transitions(
    state: tuple[int, int],
    action: str,
    doublings: Annotated[int, Slider("Doublings", 0, 7, "Each doubles the number of cells, from 47 to 6,016.")] = 2,
) -> Iterator[Outcome]:
    width, height = _cell_size(doublings)
    x, y = state[0] + _MOVES[action][0], state[1] + _MOVES[action][1]
    inside = 0 <= x < width * len(_MAZE[0]) and 0 <= y < height * len(_MAZE)
    tile = _MAZE[y // height][x // width] if inside else "#"
    yield 1.0, state if tile == "#" else (x, y), float(tile == "G"), tile == "G"


def start(doublings: int) -> tuple[int, int]:
    return 0, 3 * _cell_size(doublings)[1]
