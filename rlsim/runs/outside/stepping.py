"""Python's half of a run on an outside environment. The loop stops with an action chosen, and this answers it."""

import numpy as np

from rlsim.algorithms.engine.episode_loop import RunState
from rlsim.algorithms.engine.world_steps import new_row
from rlsim.core.arrays import Ints
from rlsim.core.errors import InputError
from rlsim.core.progress import StopReason
from rlsim.numerics.nested_arrays import row
from rlsim.runs.options import RunOptions
from rlsim.worlds.outside.environment import OutsideEnvironment, State


class OutsideStepper:
    """Each run has an environment of its own, which its seed seeds."""

    def __init__(self, environments: list[OutsideEnvironment], seeds: Ints, run_state: RunState, longest: int) -> None:
        self._environments, self._longest, self._rings = environments, longest, run_state.agent.observations
        self._answers, self._progress = run_state.outside[:, 0], run_state.agent.progress
        self._answers["start"] = [
            self._number(run, environments[run].reset(seed)) for run, seed in enumerate(seeds.tolist())
        ]

    def answer(self, stops: Ints) -> bool:
        """Take the step that each run is waiting for. False if none was."""
        waiting = np.flatnonzero(stops == StopReason.NEEDS_INPUT.value).tolist()
        pairs, times = self._progress["pair"].tolist(), self._progress["time"].tolist()
        for run in waiting:
            environment = self._environments[run]
            state, reward, terminated, truncated = environment.step(pairs[run] % len(environment.actions))
            is_over = terminated or truncated or times[run] + 1 >= self._longest
            state, start = self._number(run, state), self._number(run, environment.reset()) if is_over else 0
            self._answers[run] = True, state, reward, terminated, truncated, start
        return bool(waiting)

    def _number(self, run: int, state: State) -> int:
        """A continuous observation goes in the run's ring, and its row there stands for it."""
        if not self._environments[run].axes:
            return int(state)
        number = new_row(row(self._progress, run), self._rings[run])
        self._rings[run, number] = state
        return number


def refuse_options_that_set_the_state(options: RunOptions) -> None:
    for name, given in ("starts", options.starts), ("experience", options.experience):
        if given:
            raise InputError(f"{name}: only the environment's own reset and step can say what happens in it.")
