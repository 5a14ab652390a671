"""What `solve` returns for a continuous world with two axes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from rlsim.api.continuous_result import ContinuousResult
from rlsim.api.result import world_title
from rlsim.api.world import World
from rlsim.core.explanation import format_number
from rlsim.files.formats.function_policy_file import function_data
from rlsim.files.json_text import json_text
from rlsim.runs.continuous.rollouts import continuous_rollout
from rlsim.worlds.continuous.simulator import Simulator

_EPISODES = 4_000  # on mountain car, their mean is within half a step


class ReferenceResult(ContinuousResult):
    """Value iteration on a fine grid. It is near the optimum but not exact, and is used as a run's result is."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.snapshot = world, None  # type: ignore[assignment]
        self._reference = world.problem(seed).reference_answer()
        self.source = {"algorithm": "reference", "points": self._reference.side, "seed": seed}
        self.function, self._random = self._reference.function, np.random.default_rng(seed)
        self._simulator = cast(Simulator, self.problem.simulator)

    @cached_property
    def start_value(self) -> float:
        """What its policy earns. The grid's own estimate is too low, because interpolation blurs the motion."""
        if not self._reference.is_settled:  # its episodes may never end
            return self._reference.start_value
        episodes = continuous_rollout(self.problem, self.function.probabilities, _EPISODES, self.source["seed"], None)
        return float(episodes.play().discounted_returns.mean())

    @property
    def title(self) -> str:
        return f"{world_title(self.world, None)}: a reference answer, not an exact one"

    @property
    def notes(self) -> Sequence[str]:
        found = f"It comes from {self._reference.description}."
        return [found, f"Its value of the start: {format_number(self.start_value, 3)}", *self._played_notes()]

    def to_json(self) -> str:
        return json_text(self.data())

    def data(self) -> dict[str, Any]:
        return function_data(self.world.subject, self.source, "greedy", self.function)
