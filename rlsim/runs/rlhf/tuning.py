"""RLHF's last stage with PPO or GRPO: an ordinary run, on a copy of the world that pays the learned reward."""

import math
from contextlib import suppress
from typing import NamedTuple, Self, cast

import numpy as np

from rlsim.algorithms.catalogue import with_defaults
from rlsim.algorithms.rlhf.rlhf import RLHFParameters
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.frontier import kl_and_reward
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.metrics import KL_PATH, kl_path_curve, value_at_start
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve
from rlsim.runs.start import start_run

ROUNDS = 100


class TuningCheckpoint(NamedTuple):
    run: Checkpoint
    rounds: int
    points: tuple[tuple[float, float, float], ...]


class Tuning:
    def __init__(self, outer: RunSetup, tuner: RunSetup, measured: bool) -> None:
        self.run, self.rounds, self.has_diverged = start_run(tuner, measured=False), 0, False
        self._outer, self._measured = outer, measured
        self._points: tuple[tuple[float, float, float], ...] = ()  # after each round: steps, KL and true return

    @classmethod
    def begun(cls, outer: RunSetup, learned: MDP, measured: bool) -> Self:
        given, problem = (
            cast(RLHFParameters, outer.choice.parameters),
            CompiledWorld(outer.subject, outer.options.seed, learned),
        )
        text = with_defaults(f"{given.tuner}:kl={given.kl}", learned)
        tuning = cls(outer, outer.changed(problem, algorithms=(text,), values={}, q={}), measured)
        tuning._measure()
        return tuning

    @classmethod
    def restored(cls, outer: RunSetup, checkpoint: TuningCheckpoint, measured: bool) -> Self:
        tuning = cls(outer, checkpoint.run.setup, measured)
        tuning.run.restore(checkpoint.run)
        tuning.rounds, tuning._points = checkpoint.rounds, checkpoint.points
        return tuning

    def advance(self) -> None:
        """One round. The early ones are short, since that is when the policy moves most."""
        self.rounds += 1
        steps = cast(RLHFParameters, self._outer.choice.parameters).tuning_steps * (self.rounds / ROUNDS) ** 2
        self.has_diverged = self.run.advance(RunLimit(steps=math.ceil(steps)), Breakpoints()) is StopReason.DIVERGED
        self._measure()

    def checkpoint(self) -> TuningCheckpoint:
        return TuningCheckpoint(self.run.checkpoint(), self.rounds, self._points)

    def curves(self) -> dict[str, LearningCurve]:
        steps, kl, returns = np.reshape(self._points, (-1, 3)).T
        curves = {
            "tuning": LearningCurve("True return while tuning", "step", (CurveSeries(steps, returns),), exact=True)
        }
        return curves | {KL_PATH: kl_path_curve(kl, returns)} if self._outer.problem.mdp.responses else curves

    def _measure(self) -> None:
        mdp = self._outer.problem.mdp
        if self._measured and not self.has_diverged and (tables := self.run.snapshot().tables):
            with suppress(InputError):  # the true rewards may have no total
                if mdp.responses:
                    kl, worth = kl_and_reward(mdp, tables.policy)
                else:
                    kl, worth = math.nan, value_at_start(self._outer, evaluate(mdp, tables.policy).values)
                self._points += ((self.run.counts.steps, kl, worth),)
