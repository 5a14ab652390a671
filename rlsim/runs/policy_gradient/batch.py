"""Any number of runs of a policy gradient whose preferences come from weights."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.network_view import NetworkView
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.policy_gradient.allocation import ModelAllocator
from rlsim.algorithms.policy_gradient.estimators import NetworkEstimator
from rlsim.algorithms.policy_gradient.function import Estimate, SoftmaxFunction, outputs_of
from rlsim.algorithms.policy_gradient.learner import PolicyLearner
from rlsim.algorithms.policy_gradient.parameters import PolicyParameters
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.mdp.policies import uniform_policy
from rlsim.numerics.nested_arrays import row
from rlsim.optimization.networks.layers import Layer, layers_of
from rlsim.runs.policy_gradient.value_curve import has_one_probability
from rlsim.runs.tabular.run_batch import RunBatch

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class PreferenceBatch(RunBatch):
    """REINFORCE and actor–critic on a table need no more than this."""

    learner: PolicyLearner

    @cached_property
    def features(self) -> FeatureMap:
        return self.learner.features(self.setup.choice.parameters, self.setup.problem.dynamics)

    @cached_property
    def settings(self) -> PolicyParameters:
        return self.learner.settled(self.setup.choice.parameters, self.setup.problem.dynamics)


class PolicyBatch(PreferenceBatch):
    def refresh(self) -> None:
        """Fill a finite world's policy and values from the weights."""
        if self.simulator:
            return
        agent, mdp = self.run_state.agent, self.mdp
        for run in range(len(self.stops)):
            with np.errstate(invalid="ignore", over="ignore"):
                preferences = agent.extra.log_reference[0] + self._preferences(run)
                shares = np.exp(preferences - mdp.per_state(np.maximum, preferences)[mdp.state_of])
                agent.policy[run] = shares / mdp.per_state(np.add, shares)[mdp.state_of]
                if self.learner.has_critic:
                    agent.values[run] = np.where(mdp.live, self._values(run), 0)

    def values(self) -> Floats:
        self.refresh()
        return self.run_state.agent.values

    def function(self) -> SoftmaxFunction | None:
        """One-hot features are numbered by the world's table, so with those there are only its tables to read."""
        if self.features.name == "one-hot":
            return None
        model = self.run_state.agent.extra
        actor, critic = self._estimate(model.actor, 0), None
        if self.learner.has_critic:
            critic = self._estimate(model.critic, 0)
        shaped = actor if isinstance(actor, tuple) else actor.reshape(self.features.shape)
        return SoftmaxFunction(self.features, shaped, critic, self.mdp.action_names)

    @cached_property
    def has_one_probability(self) -> bool:
        return has_one_probability(self.setup)

    def networks(self) -> tuple[NetworkView, ...]:
        """Those of the first run, to be drawn."""
        if not self.settings.has_network:
            return ()
        model, features = self.run_state.agent.extra, self.features
        axes = features.space.axes if features.name in ("scaled", "raw") else ()
        names = self.mdp.states if features.name == "one-hot" else axes
        inputs = features.at if self.simulator else self._inputs.__getitem__, names
        actor = NetworkView("policy", _layers(model.actor, 0), *inputs)
        if not self.learner.has_critic:
            return (actor,)
        return actor, NetworkView("value", _layers(model.critic, 0), *inputs)

    def _preferences(self, run: int) -> Floats:
        """Per pair."""
        actor, mdp, features = self._estimate(self.run_state.agent.extra.actor, run), self.mdp, self.features
        if isinstance(actor, tuple):
            return outputs_of(actor, self._inputs)[mdp.state_of, mdp.action]
        if self.settings.is_table:
            return actor
        outputs = outputs_of(actor.reshape(features.shape), features.matrix)
        return outputs[:, 0] if features.by_action else outputs[mdp.state_of, mdp.action]

    def _values(self, run: int) -> Floats:
        values = outputs_of(self._estimate(self.run_state.agent.extra.critic, run), self._inputs)[:, 0]
        if self.features.by_action:
            values = self.mdp.per_state(np.add, values) / np.sqrt(self.mdp.action_counts.clip(min=1))
        return values

    @cached_property
    def _inputs(self) -> "csr_array":
        from scipy.sparse import eye_array

        is_one_hot = self.features.name == "one-hot"
        return eye_array(self.mdp.state_count, format="csr") if is_one_hot else self.features.matrix

    def _estimate(self, estimator: Any, run: int) -> Estimate:
        """A copy of one run's weights."""
        return _layers(estimator, run) if self.settings.has_network else np.array(row(estimator.weights, run).first)

    def _agent(self, allocator: Allocator, initial: float) -> AgentState[Any]:
        setup, learner = self.setup, self.learner
        if setup.options.values or setup.options.q:
            raise InputError(f"{learner.name} keeps weights here, so it cannot start from a table of values.")
        has_reference = learner.takes_policy and not self.simulator
        reference = setup.reference_policy() if has_reference else uniform_policy(self.mdp)
        own = learner.allocate_own(allocator, self.settings)
        model = ModelAllocator(allocator, self.settings, self.features).model(reference, learner.has_critic, own)
        return super()._agent(allocator, initial)._replace(extra=model)

    def _observations(self, allocator: Allocator) -> Floats:
        points = self.features.space.points
        return super()._observations(allocator) if points is None else allocator.given(points[None])


def _layers(estimator: NetworkEstimator, run: int) -> tuple[Layer, ...]:
    return layers_of(row(estimator.weights, run), estimator.network.widths[0].tolist())
