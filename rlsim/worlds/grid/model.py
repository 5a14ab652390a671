"""A gridworld as its file holds it."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.core.subject import Capability, SubjectFault
from rlsim.mdp.table import MDP
from rlsim.worlds.grid.compiler import compile_grid
from rlsim.worlds.grid.layout import MapLayout, layout_of
from rlsim.worlds.grid.tiles import STANDARD_TILES, TO_START, MoveReward, Tile, cell_name
from rlsim.worlds.rewards import Reward
from rlsim.worlds.world import WorldSpec

MAX_CELLS = 4_000_000


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(f"{height:,} rows of {width:,} are over the limit of {MAX_CELLS:,} cells. Make it smaller.")


class Grid(WorldSpec):
    capabilities: ClassVar[Capability] = WorldSpec.capabilities | Capability.MAP

    kind: Literal["grid"] = "grid"
    map: tuple[str, ...] = Field(description="The rows from the top: . is floor, # a wall and S a start.")
    legend: dict[str, Tile] = Field(default={}, description="What the map's other characters stand for.")
    step_reward: Annotated[Reward, Knob("", (-2, 1), main=True)] = Field(
        default=0.0, title="Step reward", description="What a move pays where no tile has a reward of its own."
    )
    slip: Annotated[float, Knob("", (0, 1), main=True)] = Field(
        default=0.0, ge=0, le=1, title="Slip", description="The whole chance of not moving as intended."
    )
    slip_to: Annotated[Literal["sides", "others"], Knob()] = Field(
        default="sides", title="Slip to", description="The two directions beside the intended one, or all the others."
    )
    moves: Annotated[Literal[4, 8], Knob()] = Field(
        default=4, title="Moves", description="Four directions, or eight with the diagonals."
    )
    rewards: Annotated[Literal["on-entry", "in-state"], Knob()] = Field(
        default="on-entry",
        title="Rewards",
        description="Whether a move pays the reward of the tile where it ends, or of the tile where it begins.",
    )
    bump_reward: Reward | None = Field(
        default=None, title="Bump reward", description="What a move into a wall or the edge pays instead."
    )
    move_rewards: tuple[MoveReward, ...] = Field(default=(), description="What particular moves pay instead.")

    @classmethod
    def new(cls) -> Self:
        legend = {"+": Tile(reward=1, terminal=True)}
        return cls(name="New grid", map=(".....+", "......", "......", "S....."), legend=legend, step_reward=-0.04)

    @field_validator("map")
    @classmethod
    def _check_shape(cls, rows: tuple[str, ...]) -> tuple[str, ...]:
        if not rows or not rows[0]:
            raise ValueError('it has no cells. Give a list of rows, such as ["S..", ".#."].')
        width = len(rows[0])
        check_size(len(rows), width)
        for index, row in enumerate(rows):
            if len(row) != width:
                raise ValueError(f"row {index} has {len(row)} cells, but row 0 has {width}. Make them equally long.")
        return rows

    @field_validator("legend")
    @classmethod
    def _check_characters(cls, legend: dict[str, Tile]) -> dict[str, Tile]:
        for character, tile in legend.items():
            if len(character) != 1 or not character.isprintable():
                raise ValueError(f"{character!r:.40} is not one printable character. Name each tile by one.")
            if tile != STANDARD_TILES.get(character, tile):
                raise ValueError(f"{character!r} always means the same. Choose another character for this tile.")
        return legend

    @model_validator(mode="after")
    def _check_map_against_legend(self) -> Self:
        known = re.escape("".join([*STANDARD_TILES, *self.legend]))
        if stranger := re.search(f"[^{known}]", "".join(self.map)):
            cell = cell_name(divmod(stranger.start(), len(self.map[0])))
            raise ValueError(f"map: {stranger[0]!r} at {cell} is not in the legend. Add it there, or use . # or S.")
        return self

    @property
    def layout(self) -> MapLayout:
        return layout_of(self.map, tuple(self.legend.items()))

    def faults(self) -> list[SubjectFault]:
        layout = self.layout
        if layout.terminal.all():
            return [SubjectFault("the grid has no cell to move from. Erase a wall or a terminal tile.")]
        faults = []
        for index, tile in enumerate(layout.tiles):
            if tile.jump and tile.jump != TO_START and layout.find(tile.jump) is None:
                for place in (layout.tile_index == index).nonzero()[0][:1]:
                    origin = cell_name(layout.cell(place))
                    problem = f"the jump at {origin} leads to {tile.jump}, where the agent cannot stand."
                    faults.append(SubjectFault(f"{problem} Point it at an open cell.", origin))
        for move in self.move_rewards:
            if layout.find(move.origin) is None or layout.find(move.to) is None:
                problem = f"the rewarded move from {move.origin} to {move.to} needs two open cells."
                faults.append(SubjectFault(f"{problem} Change or remove it.", move.origin))
        return faults

    def _build(self) -> MDP:
        return compile_grid(self)
