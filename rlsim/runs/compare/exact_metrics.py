"""The metrics that hold what some runs have learned against the exact answer."""

from collections.abc import Iterator
from hashlib import blake2b

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.exact.evaluate import evaluate_batch, start_value
from rlsim.runs.metrics import rms_error, with_own_starts
from rlsim.runs.setup import RunSetup

# Policies are quicker together only where many copies of the world are still small.
_OUTCOMES_AT_ONCE, _FEWEST_TOGETHER = 8_192, 16


class ExactMetrics:
    """A number for each row that is added. Policies are evaluated some at a time, and none of them twice."""

    def __init__(self, setup: RunSetup, arms: Floats | None) -> None:
        """`arms` has each run's true action values, on a bandit that draws them from the seed."""
        self._setup, self._arms = setup, arms
        self._mdp = with_own_starts(setup)
        together = _OUTCOMES_AT_ONCE // len(self._mdp.table.ends)
        self._batch = together if together >= _FEWEST_TOGETHER else 1
        self._found: list[Floats] = []
        self._added: list[bytes] = []  # policies go by their hashes
        self._waiting: dict[bytes, Floats] = {}
        self._worth: dict[bytes, float] = {}

    def add_errors(self, values: Floats) -> None:
        """The RMS error of each run's state values."""
        setup, arms = self._setup, self._arms
        if arms is None:
            exact = setup.reference().values
        else:
            exact = (arms @ setup.given_policy() if setup.choice.algorithm.predicts else arms.max(axis=1))[:, None]
        self._found.append(rms_error(self._mdp, values, exact))

    def add_policies(self, policies: Floats) -> Iterator[None]:
        """The value at the start of each run's policy; NaN where there is no total. It yields between evaluations."""
        if self._arms is not None:
            self._found.append((self._arms * policies).sum(axis=1))
            return
        for policy in policies:
            self._added.append(key := blake2b(policy.tobytes()).digest())
            if not np.isfinite(policy).all():  # its run has diverged
                self._worth[key] = np.nan
            if key not in self._worth:
                self._waiting[key] = policy.copy()
            if len(self._waiting) == self._batch:
                self._evaluate()
                yield

    def all(self) -> Floats:
        """In the order of adding."""
        self._evaluate()
        return np.concatenate([*self._found, [self._worth[key] for key in self._added]])

    def _evaluate(self) -> None:
        if self._waiting:
            rows = evaluate_batch(self._mdp, np.array(list(self._waiting.values())))
            self._worth |= {key: start_value(self._mdp, row) for key, row in zip(self._waiting, rows, strict=True)}
            self._waiting = {}
