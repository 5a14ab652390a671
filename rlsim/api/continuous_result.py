"""What `run` returns on a continuous world: a function of the observation, where a finite world has tables."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from rlsim.algorithms.engine.approximator import Approximator
from rlsim.api.display.report import TableData
from rlsim.api.result import Result
from rlsim.api.world import World
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.number_phrases import interval_phrase
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import StopReason
from rlsim.core.subject import Capability
from rlsim.files.formats.function_policy_file import function_policy_data, function_policy_text
from rlsim.files.formats.values_and_policy import policy_source
from rlsim.mdp.rollout import Episodes
from rlsim.runs.continuous.rollouts import continuous_rollout, draw_actions
from rlsim.runs.snapshot import Snapshot
from rlsim.worlds.continuous.simulator import Simulator

if TYPE_CHECKING:
    from rlsim.runs.history import History

JUDGED_EPISODES = 100

_JUDGED_IN_PYTHON = 20  # where each step is a call to an outside environment
_POINTS_LISTED, _POINTS_SHOWN = 2_601, 25


class ContinuousResult(Result):
    """`act(observation)`, `value(observation)` and `action_values(observation)`. As JSON it is a policy file."""

    snapshot: Snapshot

    def __init__(self, world: World, snapshot: Snapshot, history: "History | None" = None) -> None:
        self.world, self.snapshot, self._recorded = world, snapshot, history
        self.source = policy_source(snapshot)
        self.function = cast(Approximator, snapshot.function)
        self._simulator = cast(Simulator, snapshot.setup.problem.simulator)
        self._random = np.random.default_rng(snapshot.setup.options.seed)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in ("values", "policy", "q", "_tables"):
                raise InputError("a continuous world has no table. Use act, value or action_values on an observation.")
            raise AttributeError(f"a result has no attribute {name!r}")

    def act(self, observation: ArrayLike) -> int:
        """The number of the policy's action, as Gymnasium takes it. `world.actions` has their names."""
        return int(draw_actions(self.function.probabilities(self._row(observation)), self._random)[0])

    def value(self, observation: ArrayLike) -> float:
        return float(self.function.values(self._row(observation))[0])

    def action_values(self, observation: ArrayLike) -> Floats:
        if (q := self.function.action_values(self._row(observation))) is None:
            raise InputError(f"{self.source['algorithm']} learns no action values. Use value(observation).")
        return np.asarray(q[0])

    @property
    def start_value(self) -> float:
        """Its estimate, as the mean over some starts."""
        with np.errstate(invalid="ignore", over="ignore"):
            return float(self.function.values(self._simulator.sample_starts(JUDGED_EPISODES)).mean())

    @cached_property
    def policy_value(self) -> float:
        """There is no exact value, so this is the mean discounted return of some episodes. `rollout` plays more."""
        return float(self._played.discounted_returns.mean())

    @property
    def notes(self) -> Sequence[str]:
        if self.snapshot.stop is StopReason.DIVERGED:
            return [self.snapshot.message]
        notes = [f"Estimated value of the start: {format_number(self.start_value, 6)}", *self._played_notes()]
        return [*notes, f"While it learned: {self.snapshot.message}"] if self.snapshot.message else notes

    def summary(self) -> TableData:
        return self._on_a_grid(_POINTS_SHOWN)

    def table(self) -> TableData:
        """The likeliest action and the value at evenly spaced points."""
        return self._on_a_grid(_POINTS_LISTED)

    def to_json(self) -> str:
        return function_policy_text(self.snapshot)

    def data(self) -> dict[str, Any]:
        return function_policy_data(self.snapshot)

    @cached_property
    def _played(self) -> Episodes:
        longest = self.snapshot.setup.options.max_episode_steps if self.snapshot else None
        count = JUDGED_EPISODES if self.world.subject.has(Capability.SIMULATOR) else _JUDGED_IN_PYTHON
        return continuous_rollout(self.problem, self.function.probabilities, count, self.source["seed"], longest).play()

    def _played_notes(self) -> Iterator[str]:
        played = self._played
        yield f"Mean return in {len(played.returns)} episodes of its policy: {interval_phrase(played.returns)} (95%)"
        if self._simulator.gamma < 1:
            yield f"Mean discounted return: {interval_phrase(played.discounted_returns)}"
        if cut := int(played.truncated.sum()):
            yield f"{cut} of those lasted until the limit of {count_phrase(int(played.lengths.max()), 'step')}."

    def _row(self, observation: ArrayLike) -> Floats:
        return observation_row(observation, len(self._simulator.axes))

    def _on_a_grid(self, most: int) -> TableData:
        """The middles of equal cells, as many along each axis as keep them to about `most`."""
        simulator, function = self._simulator, self.function
        side = max(1, int(1e-9 + most ** (1 / len(simulator.axes))))
        points = simulator.cell_middles(side).round(12) + 0.0
        predicts = self.snapshot and self.snapshot.setup.choice.algorithm.predicts
        actions = (simulator.action_names[action] for action in function.probabilities(points).argmax(axis=1))
        rows = zip(points.tolist(), actions, function.values(points).tolist(), strict=True)
        cells = ((*point, "random" if predicts else action, value) for point, action, value in rows)
        return (*simulator.axes, "action", "value"), cells


def observation_row(observation: ArrayLike, axes: int) -> Floats:
    """One observation, checked, as an array of one row."""
    try:
        row = np.array(observation, float).reshape(1, -1)
    except (TypeError, ValueError):
        row = np.zeros((1, 0))
    if row.size != axes or not np.isfinite(row).all():
        raise InputError(f"an observation here is {count_phrase(axes, 'finite number')}, not {observation!r:.60}.")
    return row
