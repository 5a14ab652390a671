"""What each painting tool does with a stroke. A brush's fields are its settings, and make its form."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator, Field

from rlsim.core.arrays import Ints
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel, Knob
from rlsim.gui.canvases.canvas import DRIVE, ERASE, POLICY, SELECT
from rlsim.gui.widgets.tool_palette import Tool
from rlsim.worlds.grid import Grid, Tile, edits
from rlsim.worlds.grid.tiles import DIRECTIONS, FLOOR, MAX_WIND, STEPS, TO_START, WALL, Cell, Side, cell_name
from rlsim.worlds.reward_text import REWARD_FORMS, parse_reward
from rlsim.worlds.rewards import Reward

REWARD_TIP = f"A number or a distribution: {REWARD_FORMS}."
_DIRECTION_OF_STEP = {step: direction for direction, step in STEPS.items()}


def optional_reward(text: str) -> Reward | None:
    return parse_reward(text) if text.strip() else None


def _check_reward(text: str) -> str:
    optional_reward(text)
    return text


RewardText = Annotated[str, AfterValidator(_check_reward), Knob(main=True)]
RewardField = Annotated[RewardText, Field(title="Pays", description=REWARD_TIP)]


@dataclass(frozen=True, eq=False)
class BrushStroke:
    cells: Ints  # a row and a column for each, in the order that they were crossed
    side: str | None = None  # the direction of the part of the first cell that was pressed; None by keyboard
    adding: bool = False  # Shift is held

    @property
    def first(self) -> Cell:
        return int(self.cells[0, 0]), int(self.cells[0, 1])

    @property
    def last(self) -> Cell:
        return int(self.cells[-1, 0]), int(self.cells[-1, 1])


class Brush(FrozenModel):
    links: ClassVar[bool] = False  # only the stroke's two ends matter, so it takes effect when it is finished

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        """The grid after the whole stroke so far, given the grid before it."""
        raise NotImplementedError

    def side_count(self, grid: Grid) -> int:
        """Into how many parts a cell is divided, to find the `side` that was pressed."""
        return grid.moves


def _toggle(grid: Grid, stroke: BrushStroke, paint: edits.TileEdit, unpaint: edits.TileEdit) -> Grid:
    """A stroke that begins on what it would paint takes that away instead."""
    tile = grid.layout.tile(stroke.first)
    if paint(tile) != tile or unpaint(tile) == tile:
        return edits.paint(grid, stroke.cells, paint)
    return edits.paint(grid, stroke.cells, lambda each: unpaint(each) if paint(each) == each else each)


def _toggle_keys(grid: Grid, stroke: BrushStroke, **keys: Any) -> Grid:
    return _toggle(grid, stroke, edits.except_walls(edits.add_keys(**keys)), edits.remove_keys(*keys))


class WallBrush(Brush):
    thin: Annotated[bool, Knob(main=True)] = Field(
        default=False, title="Thin, between cells", description="Click near a cell's side, or drag along it."
    )

    def side_count(self, grid: Grid) -> int:
        return 4

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        if not self.thin:
            return _toggle(grid, stroke, edits.replace_with(WALL), edits.replace_with(FLOOR))
        walled = edits.thin_wall_sides(grid, stroke.first)
        if stroke.side is None:  # each press of the key gives the next of: right, below, both and none
            right, below = "right" in walled, "down" in walled
            return edits.set_thin_walls(grid, stroke.cells, {"right": not right, "down": right != below})
        # The wall stays on the line where it began, even if the mouse strays across it.
        (row, column), (last_row, last_column) = stroke.first, stroke.last
        end = (row, last_column) if stroke.side in ("up", "down") else (last_row, column)
        cells = [stroke.first, *cells_between(stroke.first, end)]
        return edits.set_thin_walls(grid, cells, {stroke.side: stroke.side not in walled})


class GoalBrush(Brush):
    reward: RewardField = "1"

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        tile = Tile(terminal=True, reward=optional_reward(self.reward))
        return _toggle(grid, stroke, edits.replace_with(tile), edits.replace_with(FLOOR))


class PitBrush(GoalBrush):
    reward: RewardField = "-1"


class StartBrush(Brush):
    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        if stroke.adding or (len(stroke.cells) == 1 and grid.layout.tile(stroke.first).start):
            return _toggle(grid, stroke, edits.add_keys(start=True), edits.remove_keys("start"))
        return edits.move_start(grid, stroke.last if stroke.side else stroke.cells)


class RewardBrush(Brush):
    reward: RewardField = "0.5"

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        return _toggle_keys(grid, stroke, reward=optional_reward(self.reward))


class WindBrush(Brush):
    wind: Annotated[Side, Knob(main=True)] = Field(default="up", title="Blows")
    strength: Annotated[int, Knob(span=(1, 4), main=True)] = Field(
        default=1, ge=1, le=MAX_WIND, title="Strength", description="How many cells it pushes a move by."
    )

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        return _toggle_keys(grid, stroke, wind=self.wind, wind_strength=self.strength)


class JumpBrush(Brush):
    links: ClassVar[bool] = True
    jump_on: Annotated[Literal["entering", "leaving"], Knob(main=True)] = Field(
        default="entering", title="Jumps on", description="As soon as the agent arrives, or on its next action."
    )
    reward: RewardField = ""

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        """It leads from all the other cells to the last one."""
        if len(stroke.cells) == 1 or (stroke.cells[:-1] == stroke.last).all(axis=1).any():
            raise InputError("a jump needs two cells. Drag from where it begins to where it leads.")
        if grid.layout.state_in(stroke.last) is None:
            raise InputError(f"the agent cannot stand in {cell_name(stroke.last)}. End the jump on an open cell.")
        target = TO_START if grid.layout.tile(stroke.last).start else cell_name(stroke.last)
        jump = edits.add_keys(jump=target, jump_on=self.jump_on, reward=optional_reward(self.reward))
        return edits.paint(grid, stroke.cells[:-1], jump)


class MoveRewardBrush(Brush):
    links: ClassVar[bool] = True
    reward: RewardField = "-1"

    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        if stroke.first == stroke.last or not _can_move(grid, stroke.first, stroke.last):
            raise InputError("no single move joins these cells. Drag from a cell to one that a move leads to.")
        changed = edits.set_move_reward(grid, stroke.first, stroke.last, optional_reward(self.reward))
        return edits.set_move_reward(grid, stroke.first, stroke.last, None) if changed is grid else changed


def _can_move(grid: Grid, origin: Cell, to: Cell) -> bool:
    layout = grid.layout
    landed, _ = layout.landings(np.array([layout.place(origin)]), grid.moves)
    jumps = any(layout.tile(cell).jump for cell in (origin, *map(layout.cell, landed[0])))
    return jumps or layout.place(to) in landed


class PolicyBrush(Brush):
    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        cells: list[Cell] = [(row, column) for row, column in stroke.cells.tolist()]
        offered, painted = DIRECTIONS[: grid.moves], edits.painted_actions(grid, stroke.first)
        if stroke.side is None:  # each press of the key turns the arrows on
            turn = next((offered.index(action) + 1 for action in painted if action in offered), 0)
            return edits.paint_policy(grid, dict.fromkeys(cells, offered[turn : turn + 1]))
        if len(cells) == 1:
            kept = painted if stroke.adding or painted == [stroke.side] else []
            actions = [action for action in offered if (action in kept) != (action == stroke.side)]
            return edits.paint_policy(grid, {stroke.first: actions})
        steps = {cell: _DIRECTION_OF_STEP[to[0] - cell[0], to[1] - cell[1]] for cell, to in pairwise(cells)}
        return edits.paint_policy(grid, {cell: [step] for cell, step in steps.items() if step in offered})


class EraserBrush(Brush):
    def apply(self, grid: Grid, stroke: BrushStroke) -> Grid:
        return edits.erase(grid, stroke.cells)


def cells_between(begin: Cell, end: Cell) -> list[Cell]:
    """The cells after `begin` up to `end`, each sharing a side with the last, so that a wall has no gaps."""
    rows, columns = end[0] - begin[0], end[1] - begin[1]
    steps = abs(rows) + abs(columns)
    downs = [round(step * abs(rows) / steps + 1e-9) for step in range(1, steps + 1)]
    south, east = int(np.sign(rows)), int(np.sign(columns))
    return [(begin[0] + down * south, begin[1] + (step - down) * east) for step, down in enumerate(downs, start=1)]


TOOLS = (
    Tool(SELECT, "Select", "mdi6.cursor-default-outline", "Click a cell to inspect it. Drag to set many rewards."),
    Tool("wall", "Wall", "mdi6.wall", "Drag to build walls. Begin on a wall to take them down."),
    Tool("goal", "Goal", "mdi6.flag-checkered", "A cell that pays and ends the episode."),
    Tool("pit", "Pit", "mdi6.fire", "A cell that costs and ends the episode."),
    Tool("start", "Start", "mdi6.map-marker", "Click or drag to move the start. Shift adds another."),
    Tool("reward", "Reward", "mdi6.cash-plus", "A cell that pays, and lets the episode go on."),
    Tool("wind", "Wind", "mdi6.weather-windy", "Pushes every move that begins in the cell."),
    Tool("jump", "Jump", "mdi6.debug-step-over", "Drag from a cell, or from the selected ones, to where it leads."),
    Tool("toll", "R(s,s′)", "mdi6.ray-start-arrow", "A reward for one move: drag from a cell to its neighbour."),
    Tool(POLICY, "Policy", "mdi6.arrow-top-right", "Drag along a route, or click a cell's side. Shift adds a tie."),
    Tool(
        DRIVE, "Act", "mdi6.gamepad-variant-outline", "Choose the actions: click beside the agent, or use arrow keys."
    ),
    Tool(ERASE, "Erase", "mdi6.eraser", "Back to plain floor."),
)


DEFAULT_BRUSHES: dict[str, Brush] = {  # by tool; the tools that do not paint have none
    "wall": WallBrush(),
    "goal": GoalBrush(),
    "pit": PitBrush(),
    "start": StartBrush(),
    "reward": RewardBrush(),
    "wind": WindBrush(),
    "jump": JumpBrush(),
    "toll": MoveRewardBrush(),
    POLICY: PolicyBrush(),
    ERASE: EraserBrush(),
}
