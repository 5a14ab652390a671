"""A gridworld as its file holds it, and its table.

The table is built with array operations, so that a million cells take a fraction of a second.
"""

import re
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.core.subject import Capability, SubjectFault
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.grid.layout import MapLayout, layout_of
from rlsim.worlds.grid.numbering import directions_in_order, number_order
from rlsim.worlds.grid.thin_walls import CHARACTERS
from rlsim.worlds.grid.tiles import DIRECTIONS, EXIT, STANDARD_TILES, STEPS, TO_START, MoveReward, Tile, cell_name
from rlsim.worlds.rewards import Reward, RewardBranch, branches
from rlsim.worlds.world import WorldSpec

MAX_CELLS = 4_000_000
MAX_OUTCOMES = 64_000_000  # the largest grid, with four moves that each slip to all the others
NO_DIRECTION = -1  # the `detail` of an exit; any other outcome's is the index of the direction really taken


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(f"{height:,} rows of {width:,} are over the limit of {MAX_CELLS:,} cells. Make it smaller.")


class Grid(WorldSpec):
    capabilities: ClassVar[Capability] = WorldSpec.capabilities | Capability.MAP

    kind: Literal["grid"] = "grid"
    map: tuple[str, ...] = Field(description="The rows from the top: . is floor, # a wall and S a start.")
    legend: dict[str, Tile] = Field(default={}, description="What the map's other characters stand for.")
    thin_walls: tuple[str, ...] = Field(
        default=(), description="Rows like the map's: | is a wall on a cell's right, _ one below it, J both and . none."
    )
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
        default=None, title="Reward for hitting a wall", description="What a move into a wall or the edge pays instead."
    )
    move_rewards: tuple[MoveReward, ...] = Field(default=(), description="What particular moves pay instead.")
    actions: Annotated[tuple[str, ...], BeforeValidator(directions_in_order)] = Field(
        default=(), description="The order in which arrays number the moves. By default: up, right, down, left."
    )
    number_every_cell: bool | None = Field(
        default=None, description="Whether arrays have a row for every cell, walls and cliffs included."
    )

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

    @model_validator(mode="after")
    def _check_thin_walls(self) -> Self:
        height, width = len(self.map), len(self.map[0])
        if self.thin_walls and (len(self.thin_walls), set(map(len, self.thin_walls))) != (height, {width}):
            raise ValueError(f"thin_walls: give it the map's size, {height} rows of {width} characters, or no rows.")
        if stranger := re.search(f"[^{CHARACTERS}]", "".join(self.thin_walls)):
            cell = cell_name(divmod(stranger.start(), width))
            raise ValueError(f"thin_walls: {stranger[0]!r} at {cell} is unknown. Write | _ J or a dot.")
        return self

    @property
    def layout(self) -> MapLayout:
        return layout_of(self.map, tuple(self.legend.items()), self.thin_walls)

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


class _Outcomes(NamedTuple):
    """Outcomes before random jumps and discrete rewards are expanded. A `next_state` of −1 is any of several starts."""

    first: Ints  # per pair, and one more
    probability: Floats
    next_state: Ints
    payment: Ints  # an index in the `_RewardIndex`
    direction: Ints

    def repeated(self, counts: Ints) -> tuple["_Outcomes", Ints]:
        """Each outcome `counts` times over, and for each copy its number among them."""
        _check_count(int(counts.sum()))
        begins = np.concatenate([[0], np.cumsum(counts)])
        columns: list[Any] = [np.repeat(column, counts) for column in self[1:]]
        copies = _Outcomes(begins[self.first], *columns)
        return copies, np.arange(begins[-1]) - np.repeat(begins[:-1], counts)


class _RewardIndex:
    """The grid's distinct rewards, numbered so that an array can say which one each move pays."""

    def __init__(self) -> None:
        self._numbers: dict[Reward, int] = {}

    def number(self, reward: Reward | None, otherwise: Reward | None = None) -> int:
        """The number of the first of these that is set, or −1."""
        reward = otherwise if reward is None else reward
        return -1 if reward is None else self._numbers.setdefault(reward, len(self._numbers))

    def branches(self) -> list[list[RewardBranch]]:
        return [branches(reward) for reward in self._numbers]


def compile_grid(grid: Grid) -> MDP:
    layout, payments = grid.layout, _RewardIndex()
    exits = np.flatnonzero(layout.terminal & (grid.rewards == "in-state"))
    exit_pairs = (exits - np.arange(len(exits))) * grid.moves  # where they go among the pairs of the moves
    outcomes = _with_exits(_moves(grid, payments), exits, exit_pairs, grid, payments)
    outcomes = _expand_restarts(outcomes, layout.starts)

    action_counts = ~layout.terminal * np.uint32(grid.moves)
    action_counts[exits] = 1
    first_pair = np.zeros(len(layout) + 1, np.uint32)
    np.cumsum(action_counts, out=first_pair[1:])
    _pay_particular_moves(outcomes, first_pair, grid, payments)
    outcomes, reward, sd = _expand_rewards(outcomes, payments.branches())
    direction = outcomes.direction
    action = np.tile(np.arange(grid.moves, dtype=np.int8), np.count_nonzero(~layout.terminal))
    ends = direction == NO_DIRECTION if len(exits) else layout.terminal[outcomes.next_state]
    start = np.zeros(len(layout))
    start[layout.starts] = 1 / len(layout.starts)
    next_state = outcomes.next_state.view(np.uint32)
    return MDP(
        table=Table.of(first_pair, outcomes.first, outcomes.probability, next_state, reward, sd, ends),
        gamma=grid.gamma,
        start=start,
        states=layout,
        action_names=DIRECTIONS[: grid.moves] + ((EXIT,) if len(exits) else ()),
        action=np.insert(action, exit_pairs, grid.moves),
        has_state_rewards=_pays_in_state(grid, payments),
        is_map=grid.has(Capability.MAP),
        detail=direction,
        order=number_order(grid),
        features=layout.features,
        feature_names=("row", "column"),
    )


def _slips(grid: Grid) -> tuple[Ints, Floats]:
    """For each action the directions that it may take, the intended one first, and their probabilities."""
    steps = np.array([STEPS[direction] for direction in DIRECTIONS[: grid.moves]])
    headings = steps / np.hypot(*steps.T)[:, None]
    nearest_first = np.argsort(-(headings @ headings.T).round(6), axis=1, kind="stable")
    wrong_ways = 2 if grid.slip_to == "sides" else grid.moves - 1
    probabilities = np.array([1 - grid.slip] + [grid.slip / wrong_ways] * wrong_ways)
    possible = np.flatnonzero(probabilities > 0)
    return nearest_first[:, possible].astype(np.int8), probabilities[possible]


def _moves(grid: Grid, payments: _RewardIndex) -> _Outcomes:
    """The outcomes of every state that is not terminal."""
    taken, probabilities = _slips(grid)
    places = grid.layout.places[~grid.layout.terminal]
    count = len(places) * taken.size
    _check_count(count)
    next_state, payment = _effects(grid, places, payments)
    return _Outcomes(
        first=np.arange(0, count + 1, len(probabilities), dtype=np.uint32),
        probability=np.tile(np.tile(probabilities, grid.moves), len(places)),
        next_state=next_state.take(taken.ravel(), axis=1).ravel(),
        payment=payment.take(taken.ravel(), axis=1).ravel(),
        direction=np.tile(taken.ravel(), len(places)),
    )


def _effects(grid: Grid, places: Ints, payments: _RewardIndex) -> tuple[Ints, Ints]:
    """For each place and each direction really taken: the next state, and which reward is paid."""
    layout = grid.layout
    landed, bumped = layout.landings(places, grid.moves)
    jumps_on_exit = layout.each(lambda tile: tile.jumps_on_exit, places)
    next_state = layout.state_at.take(landed)
    jumped = (next_state < 0) | jumps_on_exit[:, None]
    jump_from = np.where(jumps_on_exit[:, None], places[:, None], landed)[jumped]
    next_state[jumped] = layout.each(lambda tile: _destination(tile, layout), jump_from, np.int32)

    # From the usual reward to the most particular one, each replacing those before it.
    def usual(tile: Tile) -> int:
        return payments.number(None if tile.jump else tile.reward, grid.step_reward)

    per_state = layout.each(usual, layout.places, np.int32)
    if grid.rewards == "in-state":
        payment = np.repeat(per_state[~layout.terminal, None], grid.moves, axis=1)
    else:
        payment = per_state.take(next_state)
        payment[jumped & (next_state < 0)] = payments.number(grid.step_reward)
    if grid.bump_reward is not None:
        payment[bumped & ~jumps_on_exit[:, None]] = payments.number(grid.bump_reward)
    own = layout.each(lambda tile: payments.number(tile.reward), jump_from, np.int32)
    payment[jumped] = np.where(own >= 0, own, payment[jumped])
    return next_state, payment


def _destination(tile: Tile, layout: MapLayout) -> int:
    """The state that its jump leads to, or −1 for any of several starts."""
    if tile.jump == TO_START and len(layout.starts) == 1:
        return int(layout.starts[0])
    state = layout.find(tile.jump or "")
    return -1 if state is None else state


def _with_exits(moves: _Outcomes, exits: Ints, pairs: Ints, grid: Grid, payments: _RewardIndex) -> _Outcomes:
    """Gives each of these states its one action, which pays the tile's reward and goes nowhere."""
    if not len(exits):
        return moves
    paid = grid.layout.each(lambda tile: payments.number(tile.reward, 0.0), grid.layout.places[exits], np.int32)
    first = np.insert(np.diff(moves.first), np.append(0, pairs), np.append(0, np.ones_like(pairs)))
    additions: list[Any] = [1.0, exits, paid, NO_DIRECTION]
    at = moves.first[pairs].astype(np.intp)
    columns: list[Any] = [np.insert(column, at, new) for column, new in zip(moves[1:], additions, strict=True)]
    return _Outcomes(first.cumsum(dtype=np.uint32), *columns)


def _expand_restarts(outcomes: _Outcomes, starts: Ints) -> _Outcomes:
    """A jump to the start becomes one outcome for each start."""
    if outcomes.next_state.min() >= 0:
        return outcomes
    outcomes, copy = outcomes.repeated(np.where(outcomes.next_state < 0, len(starts), 1))
    restarts = outcomes.next_state < 0
    outcomes.probability[restarts] /= len(starts)
    outcomes.next_state[restarts] = starts[copy[restarts]]
    return outcomes


def _pay_particular_moves(outcomes: _Outcomes, first_pair: Ints, grid: Grid, payments: _RewardIndex) -> None:
    """Apply `move_rewards`. This comes last, since a jump to one of several starts may turn out to be such a move."""
    for move in grid.move_rewards:
        origin, to = grid.layout.find(move.origin), grid.layout.find(move.to)
        assert origin is not None  # or the grid would have a fault
        own = slice(*outcomes.first[first_pair[origin : origin + 2]])
        made = (outcomes.next_state[own] == to) & (outcomes.direction[own] != NO_DIRECTION)
        outcomes.payment[own][made] = payments.number(move.reward)


def _expand_rewards(outcomes: _Outcomes, rewards: list[list[RewardBranch]]) -> tuple[_Outcomes, Floats, Floats]:
    """A discrete reward becomes one outcome for each of its values. Also gives each outcome's mean and SD."""
    probability, mean, sd = np.array([branch for reward in rewards for branch in reward]).T
    branch = outcomes.payment
    if len(probability) > len(rewards):
        counts = np.array([len(reward) for reward in rewards])
        outcomes, copy = outcomes.repeated(counts[branch])
        branch = (counts.cumsum() - counts)[outcomes.payment] + copy
        outcomes = outcomes._replace(probability=outcomes.probability * probability[branch])
    # Zeros that are never written take no memory.
    return outcomes, mean[branch], sd[branch] if sd.any() else np.zeros(len(branch))


def _pays_in_state(grid: Grid, payments: _RewardIndex) -> bool:
    """Whether all of a state's outcomes have one mean reward, so that R(s) can stand outside the sum."""
    exceptions = (
        grid.bump_reward is not None
        or len(grid.move_rewards) > 0
        or any(tile.jumps_on_entry and tile.reward is not None for tile in grid.legend.values())
        or any(len(reward) > 1 for reward in payments.branches())
    )
    return grid.rewards == "in-state" and not exceptions


def _check_count(outcomes: int) -> None:
    if outcomes > MAX_OUTCOMES:
        raise InputError(
            f"this grid's moves have {outcomes:,} outcomes, over the limit of {MAX_OUTCOMES:,}. "
            "Use fewer cells, moves, slips, starts or reward values."
        )
