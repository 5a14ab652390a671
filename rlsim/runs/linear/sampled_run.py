"""Runs of a linear method that learns from experience."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.algorithms.linear.learner import LinearLearner
from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.core.model import FrozenModel
from rlsim.runs.linear.task import task_of
from rlsim.runs.linear.weights import (
    carry_weights,
    divergence_advice,
    outdated_weights,
    refuse_starting_table,
)
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.approximate_run import ApproximateRun
from rlsim.runs.tabular.run_batch import RunBatch


class LinearBatch(RunBatch):
    learner: LinearLearner

    @cached_property
    def features(self) -> FeatureMap:
        return self.learner.features(self.setup.choice.parameters, self.setup.problem.dynamics)

    @cached_property
    def settings(self) -> FrozenModel:
        return self.learner.settled(task_of(self.setup, self.features))

    def refresh(self) -> None:
        """Fill a finite world's table of values, or of action values, from the weights."""
        if self.simulator:
            return
        agent, mdp, features = self.run_state.agent, self.mdp, self.features
        runs = len(agent.extra.w)
        outputs = (features.matrix @ agent.extra.w.reshape(-1, features.count).T).reshape(
            -1, runs, *features.shape[:-1]
        )
        if self.learner.predicts:
            agent.values[:] = np.where(mdp.live, outputs.T, 0)
        else:
            agent.q[:] = (outputs if features.by_action else outputs[mdp.state_of, :, mdp.action]).T

    def function(self) -> LinearFunction:
        weights = self.run_state.agent.extra.w[0].reshape(self.features.shape).copy()
        return LinearFunction(self.features, weights, self.mdp.action_names)

    def _agent(self, allocator: Allocator, initial: float) -> AgentState[Any]:
        refuse_starting_table(self.setup)
        state = self.learner.allocate_state(allocator, self.setup.choice.parameters, self.features)
        return super()._agent(allocator, initial)._replace(extra=state)

    def _observations(self, allocator: Allocator) -> Floats:
        points = self.features.space.points
        return super()._observations(allocator) if points is None else allocator.given(points[None])


class LinearRun(ApproximateRun):
    batch_class = LinearBatch
    _batch: LinearBatch

    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        return outdated_weights(self.setup, setup)

    @property
    def _generalises(self) -> bool:
        return self._batch.features.name != "one-hot"

    def _message(self) -> str:
        said, average = super()._message(), self._stores.get("average-reward")
        if average and self.progress.steps:
            said = f"{said} Its estimate of the average reward is {format_number(average[1].item(), 4)}."
        return said.strip()

    def _divergence(self) -> str:
        return f"The weights diverged at step {self.progress.steps:,}. {divergence_advice(self.setup)}"

    def _can_continue_in(self, other: Self) -> bool:
        """Traces and stored steps go on only with the same weights, and in buffers of the same size."""
        return self._buffers_fit(other) and "weights" in self._stores and super()._can_continue_in(other)

    def _adjust_to_edit(self, earlier: Self) -> None:
        super()._adjust_to_edit(earlier)
        self._batch.run_state.agent.extra.features.slots["key"] = 0
        carry_weights(earlier._stores, earlier._batch.features, self._stores, self._batch.features, self.setup)
