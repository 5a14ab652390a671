"""What a continuous board may show: a function's values and actions on a grid, and where the agent is."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from rlsim.algorithms.engine.approximator import Approximator
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.explanation import format_number
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale, max_finite_abs
from rlsim.drawing.coordinates.picture import SURFACE
from rlsim.drawing.coordinates.section import ACROSS, UP
from rlsim.drawing.primitives.maps import UNDECIDED
from rlsim.drawing.primitives.plane import PlaneAxis
from rlsim.runs.snapshot import AgentMove
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable
from rlsim.worlds.continuous import ContinuousWorld

Range = tuple[float, float]

_SIDE, _SURFACE_SIDE, _FEWEST = 73, 36, 25  # points along an axis
# With many features active, or a large network, fewer points keep a frame short.
_FEATURES_AT_ONCE, _WEIGHTS_AT_ONCE = 150_000, 15_000_000


@dataclass(frozen=True, eq=False)
class Field:
    """Arrays with a row for each y, from the bottom up."""

    values: Floats  # NaN where there is none to show
    best: Flags  # with a last axis for the actions: every likeliest one, or none if they are all alike

    @property
    def actions(self) -> Ints:
        """The best action, or `UNDECIDED` where there is not just one."""
        return np.where(self.best.sum(axis=-1) == 1, self.best.argmax(axis=-1), UNDECIDED)


class VisibleFunction:
    """Layer and hiding are settled here, as `VisibleData` settles them for a table."""

    def __init__(self, board: Board) -> None:
        self._board, self.world, snapshot = board, cast(ContinuousWorld, board.subject), board.snapshot
        self.ranges, layer = self.world.ranges(), board.view.layer
        has_begun = snapshot and (snapshot.counts.ticks or not board.view.answer_first or not board.reference)
        self._learned = snapshot.function if snapshot and has_begun else None
        self._predicts = snapshot is not None and snapshot.setup.choice.algorithm.predicts
        self.is_reference = layer is BoardLayer.EXACT or (layer is BoardLayer.VALUES and self._learned is None)
        self.is_error = layer is BoardLayer.ERROR
        self._reference = None if board.view.hidden & HIDING_EXACT else board.reference
        reference_function = self._reference.function if self._reference else None
        self.function = reference_function if self.is_reference else self._learned
        self.shows_values = self.function is not None and Hideable.VALUES not in board.view.hidden
        self.shows_values &= not self.is_error or (self._reference is not None and not self._predicts)
        self.shows_actions = self.function is not None and Hideable.ARROWS not in board.view.hidden
        across, up = (board.view.camera.get(key, -1) for key in (ACROSS, UP))
        is_pair = len({across, up} & set(range(len(self.ranges)))) == 2
        self.axes = (int(across), int(up)) if is_pair else self.world.usual_axes

    @property
    def title(self) -> str:
        board, hidden = self._board, self._board.view.hidden
        if board.title:
            return board.title
        if (self.is_reference or self.is_error) and board.reference and hidden & HIDING_EXACT:
            return "The reference answer is hidden"
        if Hideable.VALUES in hidden:
            return "Values are hidden"
        if self.is_reference:
            return f"Reference V*, not exact: {board.reference.description}" if board.reference else "No values yet"
        if self.is_error and self._predicts:
            return "The reference is for the best policy, not for the one being evaluated"
        if self.is_error:
            return "Learned value minus the reference" if self._learned else "Nothing is learned yet"
        return "Learned V" if board.snapshot and board.snapshot.counts.ticks else "Starting V"

    @property
    def held(self) -> str:
        """Where the axes that are not shown are held."""
        others = (axis for axis in range(len(self.ranges)) if axis not in self.axes)
        names = list(self.ranges)
        return ", ".join(f"{names[axis]} = {format_number(round(self._origin[axis], 2), 2)}" for axis in others)

    @cached_property
    def plane_axes(self) -> tuple[PlaneAxis, PlaneAxis]:
        x, y = (list(self.ranges.items())[axis] for axis in self.axes)
        return PlaneAxis(x[0], np.linspace(*x[1], self._side)), PlaneAxis(y[0], np.linspace(*y[1], self._side))

    @cached_property
    def field(self) -> Field:
        field, blank = self._field_of(self.function), self._field_of(None)
        if self.is_error and self.shows_values and self._reference:
            field = replace(field, values=field.values - self._field_of(self._reference.function).values)
        if not self.shows_values:
            field = replace(field, values=blank.values)
        return field if self.shows_actions else replace(field, best=blank.best)

    @cached_property
    def scale(self) -> ColourScale:
        """It takes in the reference, so that it holds still as the values grow."""
        board, values = self._board, self.field.values
        if limit := board.colour_limit:
            return ColourScale(limit, clipped=max_finite_abs(values) > limit * 1.001)
        if self._reference and not (self.is_error or self._predicts or board.title or board.view.form == SURFACE):
            return ColourScale.covering(values, self._field_of(self._reference.function).values)
        return ColourScale.covering(values)

    @property
    def move(self) -> AgentMove | None:
        """The last one, unless the picture is of a result."""
        snapshot = self._board.snapshot
        return snapshot.moves[-1] if snapshot and snapshot.moves and not self._board.still else None

    @cached_property
    def trail(self) -> Floats:
        """The latest points of the last episode. The last of them is where the agent is drawn."""
        snapshot = self._board.snapshot
        if snapshot is None or snapshot.observations is None:
            return np.zeros((0, len(self.ranges)))
        if not snapshot.moves:
            return snapshot.observations[-1:]
        last = snapshot.moves[-1]
        first = next(move for move in snapshot.moves if move.episode == last.episode)
        points = snapshot.observations[first.state : last.next_state + 1].copy()
        points[-1] += (1 - self._board.motion) * (points[-2] - points[-1])
        return points

    @property
    def state(self) -> Floats:
        """The agent's, or a start where there is no run."""
        return self.trail[-1] if len(self.trail) else self.world.simulator().draw_start(np.random.default_rng(0))

    def point_at(self, x: float, y: float) -> Floats:
        point = np.array(self._origin)
        point[list(self.axes)] = x, y
        return point

    @cached_property
    def _origin(self) -> tuple[float, ...]:
        """A point of the plane that is shown. During an episode it passes through the agent's state, and else 0."""
        snapshot, point = self._board.snapshot, np.zeros(len(self.ranges))
        last = snapshot.moves[-1] if snapshot and snapshot.moves else None
        if snapshot and snapshot.observations is not None and not (last and (last.terminated or last.cut)):
            point = snapshot.observations[last.next_state if last else -1].copy()
        point[list(self.axes)] = 0
        return tuple(point.tolist())

    @property
    def _side(self) -> int:
        if self._board.view.form == SURFACE and not self._board.still:
            return _SURFACE_SIDE
        if self.is_reference and self._reference:
            return self._reference.side
        width = getattr(getattr(self.function, "features", None), "width", 1)
        weights = sum(layer.weights.size for layer in getattr(self.function, "layers", ())[1:])
        points = min(_FEATURES_AT_ONCE / width, _WEIGHTS_AT_ONCE / max(weights, 1))
        return max(_FEWEST, min(_SIDE, int(points**0.5)))

    def _field_of(self, function: Approximator | None) -> Field:
        return _sampled(function, self._side, self.axes, tuple(self.ranges.values()), self._origin)


@lru_cache(maxsize=16)
def _sampled(
    function: Approximator | None,
    side: int,
    axes: tuple[int, int],
    ranges: tuple[Range, ...],
    origin: tuple[float, ...],
) -> Field:
    if function is None:
        return Field(np.full((side, side), np.nan), np.zeros((side, side, 1), bool))
    points = np.tile(origin, (side * side, 1))
    points[:, axes] = np.stack(np.meshgrid(*(np.linspace(*ranges[axis], side) for axis in axes)), -1).reshape(-1, 2)
    with np.errstate(over="ignore", invalid="ignore"):  # the run may have diverged
        q = function.action_values(points)
        values, scores = (function.values(points), function.probabilities(points)) if q is None else (q.max(axis=1), q)
    is_best = scores == scores.max(axis=1, keepdims=True)
    is_best &= ~is_best.all(axis=1, keepdims=True)
    return Field(values.reshape(side, side), is_best.reshape(side, side, -1))
