"""One choice of features on one world: how many there are, and their values at any states."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.algorithms.features.catalogue import FEATURES, FeatureParameters, activate
from rlsim.algorithms.features.kind import EncodedState, StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.typed_features import typed_by_action
from rlsim.numerics.jit import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_WEIGHTS = 4_000_000
MAX_ACTIVE = 100_000
MAX_TABULATED = 20_000_000  # active features, summed over a finite world's states

_SAMPLED_STATES = 64


class FeatureMap:
    """With `actions`, it is for action values. Each action then has its own block of weights, unless the world's own
    features are typed `by_action`."""

    def __init__(self, parameters: FeatureParameters, space: StateSpace, actions: int = 0) -> None:
        self.name, self.sizes, self.space = parameters.features, parameters.sizes, space
        kind = FEATURES[self.name]
        if kind.needs_table and space.mdp is None:
            others = ", ".join(name for name, each in FEATURES.items() if not each.needs_table)
            raise InputError(f"features={self.name} needs a world with finitely many states. Choose from {others}.")
        self.count = kind.count(self.sizes, space)
        self.width = kind.width(self.sizes, space) if kind.width else self.count
        self.by_action = self.name == "world" and space.mdp is not None and typed_by_action(space.mdp)
        if self.by_action and not actions:
            raise InputError("this world's features are typed for each action, so they cannot give state values.")
        self.shape = (actions, self.count) if actions and not self.by_action else (self.count,)  # of the weights
        self._check_size(max(actions, 1))
        self.kind, self.size = list(FEATURES).index(self.name), [0, *self.sizes.values()][-1]
        self.numbers = np.ascontiguousarray(kind.numbers(self.sizes, space))
        self.scaling = np.array([space.low, np.where(space.high > space.low, space.high - space.low, 1.0)])

    @property
    def weight_count(self) -> int:
        return int(np.prod(self.shape))

    def at(self, points: Floats) -> "csr_array":
        """The features of these points, a row each. In a finite world, row i is taken to be state or pair i."""
        from scipy.sparse import csr_array

        indices, values = np.zeros((len(points), self.width), np.uint32), np.zeros((len(points), self.width))
        points, unit = np.require(points, float, ["C", "W"]), np.zeros(len(self.space.axes))
        _activate_each(self.kind, self.size, self.numbers, self.scaling, points, unit, indices, values)
        starts = np.arange(len(points) + 1, dtype=np.int32) * self.width
        return csr_array((values.ravel(), indices.ravel().view(np.int32), starts), (len(points), self.count))

    def vector(self, point: Floats) -> Floats:
        """x of one point of a continuous world, with its zeros."""
        indices, values = np.zeros((1, self.width), np.uint32), np.zeros((1, self.width))
        _activate_each(self.kind, self.size, self.numbers, self.scaling, point[None], point.copy(), indices, values)
        return np.asarray(np.bincount(indices[0], values[0], self.count), float)

    @cached_property
    def matrix(self) -> "csr_array":
        """X, the features of a finite world: a row for each state, or for each pair if they are `by_action`."""
        mdp, points = self.space.mdp, self.space.points
        assert mdp
        assert points is not None
        return self.at(points[mdp.state_of] if self.by_action else points)

    @cached_property
    def squared_length(self) -> float:
        """The mean of xᵀx, over a finite world's states or over points spread evenly through a continuous one."""
        space = self.space
        if space.mdp:
            lengths = (self.matrix * self.matrix).sum(axis=1)[slice(None) if self.by_action else space.mdp.live]
        else:
            spread = np.random.default_rng(0).uniform(space.low, space.high, (_SAMPLED_STATES, len(space.axes)))
            lengths = (self.at(spread).data.reshape(_SAMPLED_STATES, -1) ** 2).sum(axis=1)
        return float(lengths.mean()) or 1.0

    def data(self) -> dict[str, Any]:
        """As a policy file holds it."""
        ranges = {"axes": list(self.space.axes), "low": self.space.low.tolist(), "high": self.space.high.tolist()}
        return {"kind": self.name, **self.sizes, **({} if FEATURES[self.name].needs_table else ranges)}

    def _check_size(self, actions: int) -> None:
        weights = self.count * (1 if self.by_action else actions)
        tabulated = self.width * (self.space.mdp.state_count if self.space.mdp else 0)
        for count, limit, what in (
            (weights, MAX_WEIGHTS, "weights"),
            (self.width, MAX_ACTIVE, "features active at once"),
            (tabulated, MAX_TABULATED, "active features over all its states"),
        ):
            if count > limit:
                chosen = ", ".join(f"{key}={value}" for key, value in {"features": self.name, **self.sizes}.items())
                many = f"{count:,}" if count < 10**15 else "more than 10^15"
                advice = f"Lower {' or '.join(self.sizes)}" if self.sizes else "Choose other features"
                raise InputError(f"{chosen} gives this world {many} {what}, and the limit is {limit:,}. {advice}.")


@kernel
def _activate_each(
    kind: int, size: int, numbers: Floats, scaling: Floats, points: Floats, unit: Floats, indices: Ints, values: Floats
) -> None:
    for row in range(len(points)):
        activate(kind, size, numbers, scaling, EncodedState(row, points[row], unit), indices[row], values[row])
