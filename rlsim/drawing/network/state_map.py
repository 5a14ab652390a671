"""A flat slice of a world's states, over which a network's units are drawn. It passes through the present state."""

from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.features.kind import StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.core.number_phrases import point_text
from rlsim.core.subject import Capability
from rlsim.core.world_cache import world_cache
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.plane import PlaneAxis
from rlsim.mdp.table import MDP
from rlsim.worlds.continuous.simulator import Simulator

_SPREAD = 96  # states from all over the world, by which units are ranked


class StateSlice(NamedTuple):
    """States are numbers in a finite world, and rows of observations in a continuous one."""

    x: PlaneAxis
    y: PlaneAxis
    cells: Ints  # [row from the bottom, column]: a place in `states`, or −1 where there is no state
    states: Any
    spread: Any
    present: Any  # one state, as a batch of one
    present_name: str
    axes: tuple[int, int] = (0, 0)  # of a continuous world: those that go up and across
    places: Floats | None = None  # of a finite world: the row and column of each state

    def places_of(self, states: Any) -> Floats:
        """The row and the column of each."""
        if self.places is not None:
            return np.asarray(self.places[states])
        return np.column_stack([self.y.place(states[:, self.axes[0]]), self.x.place(states[:, self.axes[1]])])

    def spread_over(self, numbers: Floats) -> Floats:
        """Numbers with a row for each of `states`, as [row, column, …], with NaN where there is no state."""
        return np.concatenate([numbers, np.full_like(numbers[:1], np.nan)])[self.cells]


def state_map(board: Board, side: int) -> StateSlice:
    """It has at most `side` cells each way."""
    assert board.snapshot
    snapshot, problem = board.snapshot, board.snapshot.setup.problem
    moved = snapshot.moves[-1] if snapshot.moves else None
    now = (moved.state if moved.terminated else moved.next_state) if moved else snapshot.upcoming or 0
    if problem.simulator and snapshot.observations is not None:
        return _continuous(problem.simulator, snapshot.observations[now], side)
    now = board.selected if board.selected is not None and problem.mdp.live[board.selected] else now
    return _finite(problem.mdp, now, side, board.subject.has(Capability.MAP))


def _continuous(world: Simulator, present: Floats, side: int) -> StateSlice:
    """Its last two axes, which on cart-pole are the pole's."""
    across, up = max(len(world.axes) - 2, 0), len(world.axes) - 1
    middles = world.low + (np.arange(side)[:, None] + 0.5) / side * (world.high - world.low)
    states = np.tile(present, (side, side, 1))
    states[..., up], states[..., across] = middles[:, None, up], middles[:, across]
    x, y = (PlaneAxis(world.axes[axis], middles[:, axis]) for axis in (across, up))
    spread = np.random.default_rng(0).uniform(world.low, world.high, (_SPREAD, len(present)))
    cells = np.arange(side * side).reshape(side, side)
    listed = states.reshape(side * side, -1)
    return StateSlice(x, y, cells, listed, spread, present[None], point_text(present), (up, across))


def _finite(mdp: MDP, present: int, side: int, is_map: bool) -> StateSlice:
    titles, ranks = _lattice(mdp, is_map)
    sizes = ranks[:, :2].max(axis=0) + 1
    shape = np.minimum(sizes, side if sizes.min() > 1 else side * side)
    places = ranks[:, :2] * shape // sizes
    inside = np.flatnonzero(mdp.live & (ranks[:, 2:] == ranks[present, 2:]).all(axis=1))
    chosen = np.full(shape, -1)
    chosen[*places[inside].T] = inside
    chosen[*places[present]] = present
    states = np.unique(chosen[chosen >= 0])
    cells = np.where(chosen >= 0, np.searchsorted(states, chosen), -1)
    y, x = (PlaneAxis(title, np.arange(float(size)), ("",) * size) for title, size in zip(titles, shape, strict=True))
    live = np.flatnonzero(mdp.live)
    spread = live[:: -(-len(live) // _SPREAD)]
    return StateSlice(
        x, y, cells, states, spread, np.array([present]), mdp.states[present], places=places.astype(float)
    )


@world_cache(maxsize=4)
def _lattice(mdp: MDP, is_map: bool) -> tuple[tuple[str, str], Ints]:
    """The titles of the rows and columns; and each state's row, column, and rank along any further axes."""
    space = StateSpace.of(mdp)
    is_grid = is_map and mdp.features is not None
    points = mdp.features() if mdp.features and is_grid else space.points
    assert points is not None
    ranks = [np.unique(numbers, return_inverse=True)[1] for numbers in points.T]
    if is_grid:
        return ("", ""), np.column_stack([ranks[0].max() - ranks[0], ranks[1]])
    if len(ranks) == 1:
        return ("", space.axes[0]), np.column_stack([0 * ranks[0], ranks[0]])
    return (space.axes[1], space.axes[0]), np.column_stack([ranks[1], ranks[0], *ranks[2:]])
