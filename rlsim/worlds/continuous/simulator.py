"""What a continuous world compiles to, in the place of a table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP


@dataclass(frozen=True, eq=False, kw_only=True)
class Simulator:
    """An observation has one number for each axis, and every state offers every action."""

    can_end: ClassVar[bool] = True
    is_bandit: ClassVar[bool] = False

    gamma: float
    axes: tuple[str, ...]
    low: Floats  # per axis, as is `high`: the range that features cover
    high: Floats
    action_names: tuple[str, ...]
    time_limit: int  # episodes are cut after this many steps, unless a run says otherwise
    draw_start: Callable[[np.random.Generator], Floats]  # for Python; a run draws its own starts
    costly_steps: bool = False  # every step costs, so values that start at 0 are optimistic
    system: int = -1  # its place in `SYSTEMS`, or −1 if it is stepped from Python
    physics: Floats = field(default_factory=lambda: np.zeros(0))  # the numbers that its system's rules read

    def cell_middles(self, side: int) -> Floats:
        """[cell, axis]: the middles of equal cells, `side` of them along each axis. The last axis changes fastest."""
        cells = np.arange(side ** len(self.axes))[:, None] // side ** np.arange(len(self.axes))[::-1] % side
        return np.asarray(self.low + (cells + 0.5) / side * (self.high - self.low))

    def sample_starts(self, count: int) -> Floats:
        """[start, axis]: the same sample each time, over which an estimate of the start is averaged."""
        random = np.random.default_rng(0)
        return np.array([self.draw_start(random) for _ in range(count)])


# Either has `gamma`, `action_names`, `time_limit`, `can_end` and `is_bandit`.
Dynamics = MDP | Simulator
