"""What a kind of features is made of, and the states that features describe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.table import MDP
from rlsim.worlds.continuous.simulator import Dynamics

Sizes = Mapping[str, int]  # the parameters that a kind of features has, such as `tilings`


@dataclass(frozen=True, eq=False)
class StateSpace:
    """States as points. A finite world's are its coordinates, or else each state's place among those with actions."""

    axes: tuple[str, ...]
    low: Floats  # per axis, as is `high`
    high: Floats
    points: Floats | None = None  # of a finite world: a row for each state
    mdp: MDP | None = None

    @staticmethod
    def of(world: Dynamics) -> "StateSpace":
        if not isinstance(world, MDP):
            return StateSpace(world.axes, world.low, world.high)
        axes, points = _points_of(world)
        live = points[world.live]
        return StateSpace(
            axes, live.min(axis=0), live.max(axis=0), np.where(world.live[:, None], points, live[0]), world
        )


def _points_of(mdp: MDP) -> tuple[tuple[str, ...], Floats]:
    if mdp.coordinates and np.isfinite(mdp.coordinates.points[mdp.live]).all():
        return mdp.coordinates.axes, mdp.coordinates.points
    if mdp.features:
        return mdp.feature_names, np.asarray(mdp.features(), float)
    return ("state",), np.cumsum(mdp.live, dtype=float)[:, None]


class EncodedState(NamedTuple):
    """A state, in each of the forms that some kind of features reads."""

    row: int  # in a finite world, its number; or its pair's, where the features are given for each action
    point: Floats
    unit: Floats  # the point with each axis scaled and clipped to [0, 1]


@dataclass(frozen=True, kw_only=True)
class FeatureKind:
    """`active(size, numbers, state, indices, values)` lists the features that are not 0, and returns how many."""

    active: Callable[[int, Floats, EncodedState, Ints, Floats], int]
    count: Callable[[Sizes, StateSpace], int]  # of features; it allocates nothing, so that too many can be refused
    width: Callable[[Sizes, StateSpace], int] | None = None  # the most that are active at once, if not all
    numbers: Callable[[Sizes, StateSpace], Floats] = lambda sizes, space: np.zeros((0, 0))  # a table for `active`
    keys: tuple[str, ...] = ()  # its parameters; `active` is given the last as its `size`
    needs_table: bool = False
