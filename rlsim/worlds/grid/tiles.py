"""What a grid is made of: cells, directions and tiles."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from rlsim.core.arrays import Ints
from rlsim.core.model import FrozenModel
from rlsim.worlds.rewards import Reward

Cell = tuple[int, int]  # row and column, from 0 at the top left
Side = Literal["up", "right", "down", "left"]

# Each direction's change of row and column. A grid with four moves has the first four.
STEPS = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
}
DIRECTIONS = tuple(STEPS)
EXIT = "exit"
TO_START = "start"
MAX_WIND = 9

_NUMBER = "0|[1-9][0-9]{0,6}"
_CELL_NAME = re.compile(f"({_NUMBER}),({_NUMBER})")
_CELL_NAMES = re.compile(f"(?:(?:{_NUMBER}),(?:{_NUMBER});)*+")


def cell_name(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"


def parse_cell(name: str) -> Cell | None:
    """The cell that has exactly this name, such as "2,0"."""
    match = _CELL_NAME.fullmatch(name)
    return (int(match[1]), int(match[2])) if match else None


def parse_cells(names: Sequence[str]) -> Ints:
    """[name, row or column], with −1 for a name that is no cell's. A painted policy may have a million names."""
    text = ";".join(names) + ";"
    if text.count(";") == len(names) and _CELL_NAMES.fullmatch(text):
        return np.fromstring(text[:-1].replace(";", ","), np.int64, sep=",").reshape(-1, 2)
    return np.array([parse_cell(name) or (-1, -1) for name in names], np.int64).reshape(-1, 2)


def cell_named(name: str) -> Cell:
    if (cell := parse_cell(name)) is None:
        raise ValueError(f'{name!r:.40} is no cell. Write its row and column, counted from 0, as in "2,0".')
    return cell


CellName = Annotated[str, AfterValidator(lambda name: cell_name(cell_named(name)))]
Destination = Annotated[str, AfterValidator(lambda name: name if name == TO_START else cell_name(cell_named(name)))]


class Tile(FrozenModel):
    """What one character of the map stands for."""

    reward: Reward | None = Field(default=None, description="Paid in place of the step reward.")
    terminal: bool = False
    wall: bool = False
    start: bool = False
    wind: Side | None = Field(default=None, description="Which way a move that begins here is pushed.")
    wind_strength: int = Field(default=1, ge=1, le=MAX_WIND, description="By how many cells.")
    jump: Destination | None = Field(
        default=None, description='Where the agent is sent: "row,col" or "start". The jump pays this tile\'s reward.'
    )
    jump_on: Literal["entering", "leaving"] = Field(
        default="entering", description="As soon as a move ends here, or on any action taken here."
    )

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.wall and (self.reward is not None or self.terminal or self.start or self.wind or self.jump):
            raise ValueError("a wall can be nothing else. Remove its other keys; for bumping, set bump_reward.")
        if self.terminal and (self.start or self.jump):
            raise ValueError("a terminal tile can be neither a start nor a jump. Remove one of those keys.")
        if self.start and self.jumps_on_entry:
            raise ValueError('nobody can start on a tile that jumps on entering. Set jump_on to "leaving".')
        return self

    @property
    def jumps_on_entry(self) -> bool:
        """Whether it sends the agent away as soon as it arrives, as the cliff does."""
        return self.jump is not None and self.jump_on == "entering"

    @property
    def jumps_on_exit(self) -> bool:
        """Whether every action taken here is a jump."""
        return self.jump is not None and self.jump_on == "leaving"

    @property
    def is_state(self) -> bool:
        """Whether the agent can ever be here."""
        return not (self.wall or self.jumps_on_entry)

    @property
    def is_walkable(self) -> bool:
        """Whether the agent can be here and move on."""
        return self.is_state and not self.terminal


class MoveReward(FrozenModel):
    """The reward of every move that begins in one cell and ends in another, whichever action led to it."""

    origin: CellName = Field(alias="from")
    to: CellName
    reward: Reward


FLOOR, WALL, START = Tile(), Tile(wall=True), Tile(start=True)
STANDARD_TILES = {".": FLOOR, "#": WALL, "S": START}
