"""States that are numbers, or tuples of numbers, and so are points in a space with named axes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.state_names import StateNames

MAX_AXES = 16

_MAX_LABELS = 8
_TRUTH_VALUES = {"False": 0.0, "True": 1.0}


class Lattice(NamedTuple):
    values: list[Floats]  # per axis: those that occur, in rising order
    places: Ints  # per state and axis: which of them it has, or −1 for a state that is no point


@dataclass(frozen=True, eq=False)
class Coordinates:
    """A state's point is read from its name, such as `10,3`, unless it is `given`."""

    axes: tuple[str, ...]
    states: StateNames
    given: Mapping[str, Sequence[float]] = field(default_factory=dict)

    @cached_property
    def points(self) -> Floats:
        """A row for each state and a column for each axis. A state that is no point, such as `end`, has NaN."""
        nowhere = (math.nan,) * len(self.axes)
        points = (self.given.get(name) or point_named(name) for name in self.states)
        return np.array([point if len(point) == len(nowhere) else nowhere for point in points], float)

    @cached_property
    def lattice(self) -> Lattice:
        is_point = ~np.isnan(self.points[:, 0])
        lattice = Lattice([], np.full(self.points.shape, -1))
        for axis, numbers in enumerate(self.points[is_point].T):
            values, lattice.places[is_point, axis] = np.unique(numbers, return_inverse=True)
            lattice.values.append(values)
        return lattice


@lru_cache(maxsize=8)
def action_amounts(names: tuple[str, ...]) -> Floats | None:
    """The actions as numbers, if they are amounts such as stakes. A few that count from 0 are only labels."""
    points = list(map(point_named, names))
    are_labels = len(names) <= _MAX_LABELS and set(names) == set(map(str, range(len(names))))
    return None if are_labels or any(len(point) != 1 for point in points) else np.ravel(points)


def point_named(name: str) -> tuple[float, ...]:
    """The numbers in a name such as `10,3`, or none if it holds anything else."""
    try:
        point = tuple(float(_TRUTH_VALUES.get(part, part)) for part in name.split(","))
    except ValueError:
        return ()
    return point if all(map(math.isfinite, point)) else ()
