"""The reference answer of a continuous world with two axes: value iteration on a grid, with interpolation.

It is close to the optimum, but not exact. It is kept as Q at the middle of each cell, which is a linear function of
`groups` features, so that it is drawn, played and exported as any learned policy is.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.core.arrays import Floats, Ints, Reals
from rlsim.numerics.jit import at, kernel
from rlsim.numerics.random_streams import StreamPurpose, random_streams
from rlsim.worlds.continuous import ContinuousWorld
from rlsim.worlds.continuous.catalogue import step_each
from rlsim.worlds.continuous.simulator import Simulator

COARSE, FINE = 51, 201  # cells along an axis; an odd number has one in the middle, where a velocity is 0

_TOLERANCE = 1e-5  # of a sweep's largest change, as a share of the largest value
_BACKUPS_PER_CELL = 4_000  # outcomes to go through before giving up
_SWEEPS_AT_ONCE = 4  # one from each corner
_STARTS_PER_POINT = 20  # along an axis, for the value of the start


@dataclass(frozen=True, eq=False)
class Reference:
    function: LinearFunction
    side: int
    start_value: float
    is_settled: bool  # if not, the goal is very far or out of reach, and the values are too high

    @property
    def description(self) -> str:
        unsettled = "" if self.is_settled else ", which has not settled: the goal is far, or out of reach"
        return f"value iteration on {self.side} × {self.side} points{unsettled}"


def iterate_on_grid(world: ContinuousWorld, side: int, coarser: Reference | None = None) -> Reference:
    """It starts from the values of a `coarser` one."""
    simulator = world.simulator()
    points = simulator.cell_middles(side)
    rewards, corners, shares = _outcomes(world, points, side)
    values, q = coarser.function.values(points) if coarser else np.zeros(len(points)), np.empty(rewards.shape)
    is_settled = False
    for _ in range(_BACKUPS_PER_CELL // (corners[0].size * _SWEEPS_AT_ONCE)):
        if is_settled := _sweep(side, rewards, corners, shares, values, q) <= _TOLERANCE * np.abs(values).max():
            break
    features = FeatureMap(FeatureParameters(features="groups", groups=side), StateSpace.of(simulator), len(q.T))
    function = LinearFunction(features, q.T.round(6), simulator.action_names)
    starts = simulator.sample_starts(_STARTS_PER_POINT * side)
    return Reference(function, side, float(function.values(starts).mean()), bool(is_settled))


def _outcomes(world: ContinuousWorld, points: Floats, side: int) -> tuple[Floats, Ints, Reals]:
    """The mean reward of each point and action. For each outcome: the grid point below and to the left of where it
    lands, how far past that it lands along each axis, and its probability times γ, or 0 if it ends the episode."""
    steady, spread = world.without_noise()
    simulator = steady.simulator()
    nodes, weights = np.polynomial.hermite_e.hermegauss(3 if spread else 1)
    noises = list(product(zip(spread * nodes, weights / weights.sum(), strict=True), repeat=2))
    shape = len(points), len(simulator.action_names), len(noises)
    rewards, corners, shares = np.zeros(shape[:2]), np.empty(shape, np.uint32), np.empty((*shape, 3), np.float32)
    for action, (outcome, ((across, first), (up, second))) in product(range(shape[1]), enumerate(noises)):
        landed, reward, terminated = _step_all(simulator, points + np.array([across, up]), action)
        places = ((landed - simulator.low) * (side / (simulator.high - simulator.low)) - 0.5).clip(0, side - 1)
        cells = np.minimum(places.astype(np.uint32), side - 2)
        rewards[:, action] += first * second * reward
        corners[:, action, outcome] = cells[:, 0] * side + cells[:, 1]
        shares[:, action, outcome, :2] = places - cells
        shares[:, action, outcome, 2] = simulator.gamma * first * second * ~terminated
    return rewards, corners, shares


def _step_all(simulator: Simulator, points: Floats, action: int) -> tuple[Floats, Floats, np.ndarray]:
    results = np.empty_like(points), np.empty(len(points)), np.empty(len(points), bool)
    unused = random_streams(0, StreamPurpose.WORLD)[0]
    step_each(simulator.system, simulator.physics, unused, points, np.full(len(points), action), *results)
    return results


@kernel
def _sweep(side: int, rewards: Floats, corners: Ints, shares: Reals, values: Floats, q: Floats) -> float:
    """Sweep in place from each corner in turn, and return the largest change."""
    largest = 0.0
    for order in range(_SWEEPS_AT_ONCE):
        for row in range(side):
            for column in range(side):
                cell = at((side - 1 - row if order & 1 else row) * side + (side - 1 - column if order & 2 else column))
                best = -np.inf
                for action in range(rewards.shape[1]):
                    total = rewards[cell, action]
                    for outcome in range(corners.shape[2]):
                        corner, share = corners[cell, action, outcome], shares[cell, action, outcome]
                        near, far = values[at(corner)], values[at(corner + side)]
                        near += share[1] * (values[at(corner + 1)] - near)
                        far += share[1] * (values[at(corner + side + 1)] - far)
                        total += share[2] * (near + share[0] * (far - near))
                    q[cell, action], best = total, max(best, total)
                largest, values[cell] = max(largest, abs(best - values[cell])), best
    return largest
