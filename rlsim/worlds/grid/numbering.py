"""How a grid's cells and moves are numbered in users' arrays and files."""

from typing import TYPE_CHECKING, Any

from rlsim.mdp.numbering import MapCells, NumberOrder
from rlsim.worlds.grid.layout import MapLayout
from rlsim.worlds.grid.tiles import DIRECTIONS

if TYPE_CHECKING:
    from rlsim.worlds.grid.compiler import Grid

_TWO_ORDERS = (
    "on this lake, action numbers could be rlsim's (0 up, 1 right, 2 down, 3 left) or Gymnasium's (0 left, 1 down, "
    "2 right, 3 up). For Gymnasium's, use the world gymnasium:FrozenLake-v1, or add --set actions=left,down,right,up. "
    'For rlsim\'s, add --set actions=up,right,down,left. In Python, write load(world, actions="left,down,right,up").'
)


def directions_in_order(given: Any) -> Any:
    """Check the key `actions`, which may be typed as `left,down,right,up`."""
    if not isinstance(given, str | list | tuple):
        return given
    names = [str(name).strip().lower() for name in (given.split(",") if isinstance(given, str) else given)]
    if names and sorted(names) not in (sorted(DIRECTIONS[:4]), sorted(DIRECTIONS)):
        raise ValueError(f"list each direction once, as in left,down,right,up, not {given!r:.80}.")
    return names


def number_order(grid: "Grid") -> NumberOrder:
    height, width = shape = grid.layout.shape
    names = MapLayout(("." * width,) * height, {}) if grid.number_every_cell else None
    is_lake = grid.moves == 4 and all(letter in grid.legend and grid.legend[letter].terminal for letter in "GH")
    actions = tuple(action for action in grid.actions if action in DIRECTIONS[: grid.moves])
    doubt = _TWO_ORDERS if is_lake and not actions else ""
    return NumberOrder(actions, MapCells(shape, grid.layout.places, names), doubt)
