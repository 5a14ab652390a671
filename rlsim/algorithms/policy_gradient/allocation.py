"""The arrays of a policy that is made of weights."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.learner import NoExtraState
from rlsim.algorithms.engine.network_setup import NetworkShape
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.vectors import Features, allocate_features
from rlsim.algorithms.policy_gradient.estimators import LinearActor, LinearCritic, NetworkEstimator
from rlsim.algorithms.policy_gradient.model import Own, PolicyModel
from rlsim.core.arrays import Floats, Record
from rlsim.optimization.networks.mlp import OptimizerState, Weights
from rlsim.optimization.optimizers.catalogue import optimizer_settings


class ModelAllocator:
    """Makes the arrays of a model. With one-hot features, a weight follows its state or pair through an edit."""

    def __init__(self, allocator: Allocator, settings: Any, features: FeatureMap) -> None:
        self._allocator, self._settings, self._features = allocator, settings, features
        self._is_one_hot, self._rows = features.name == "one-hot", getattr(settings, "batch", 1)

    def model(self, reference: Floats, has_critic: bool, own: Own) -> PolicyModel[Own]:
        allocator, make = self._allocator, self._network if self._settings.has_network else self._linear
        with np.errstate(divide="ignore"):
            log_reference = np.log(reference)
        return PolicyModel(
            features=self._indexed_features(),
            actor=make("actor"),
            critic=make("critic") if has_critic else NoExtraState(),
            action=allocator.given(allocator.mdp.action[None].astype(np.uint32)),
            log_reference=allocator.given(log_reference[None]),
            states=allocator.buffer(self._rows, dtype=np.int64),
            operands=allocator.record(probability=float, weight=float, baseline=float),
            own=own,
        )

    def _indexed_features(self) -> Features:
        """One-hot features are renumbered, so that x(s) picks the entry s of a table, and x(s, a) that of the pair.

        That can take an offset below 0, so indices and offsets are signed.
        """
        allocator, mdp = self._allocator, self._allocator.mdp
        features = allocate_features(allocator, self._features)
        features = features._replace(indices=allocator.buffer(*features.indices.shape[1:], dtype=np.int64))
        if not self._is_one_hot:
            return features._replace(offsets=allocator.given(features.offsets.astype(np.int64)))
        places = np.arange(mdp.state_count, dtype=float)[None, :, None]
        offsets = (np.arange(mdp.pair_count) - mdp.state_of).astype(np.int64)[None]
        return features._replace(numbers=allocator.given(places), offsets=allocator.given(offsets))

    def _linear(self, role: str) -> LinearActor:
        allocator, features, is_actor = self._allocator, self._features, role == "actor"

        def weights(name: str) -> Weights:
            if self._is_one_hot:
                first = allocator.per_pair(name) if is_actor else allocator.per_state(name)
            else:
                first = allocator.kept(name, features.weight_count if is_actor else features.count)
            return Weights(first, allocator.buffer(0))

        own = weights(f"{role}-weights")
        if is_actor and not self._is_one_hot:
            own.first[:] = self._settings.first_weights(features)
        outputs = (allocator.buffer(self._rows, self._outputs(role)) for _ in range(2))
        return (LinearActor if is_actor else LinearCritic)(own, *self._training(role, weights), *outputs)

    def _network(self, role: str) -> NetworkEstimator:
        allocator, features, rows = self._allocator, self._features, self._rows
        inputs = allocator.mdp.state_count if self._is_one_hot else features.count
        shape = NetworkShape.of(np.zeros((inputs, 0)), self._settings.hidden, self._outputs(role))

        def weights(name: str) -> Weights:
            return shape.weights(allocator, name, by_state=self._is_one_hot)

        own, seeds = weights(f"{role}-weights"), [(seed, role == "actor") for seed in allocator.seeds.tolist()]
        shape.randomise(own, seeds, 1 / math.sqrt(features.squared_length))
        values, indices = (allocator.buffer(rows, features.width, dtype=dtype) for dtype in (shape.real, np.uint32))
        network = shape.network_on(allocator, values, indices, rows)
        return NetworkEstimator(own, *self._training(role, weights), network)

    def _outputs(self, role: str) -> int:
        return len(self._allocator.mdp.action_names) if role == "actor" else 1

    def _training(self, role: str, weights: Callable[[str], Weights]) -> tuple[OptimizerState, Record]:
        """A method that takes plain steps has no optimizer, and so no memory for one."""
        allocator, settings = self._allocator, self._settings
        m, s = weights(f"{role}-optimizer-m"), weights(f"{role}-optimizer-s")
        gradient = Weights(*(allocator.buffer(*part.shape[1:], dtype=part.dtype) for part in m))
        if not hasattr(settings, "optimizer"):
            m, s = (Weights(allocator.buffer(0), allocator.buffer(0)) for _ in range(2))
            return OptimizerState(gradient, m, s, allocator.buffer(0)), allocator.buffer(0)
        steps = allocator.kept(f"{role}-optimizer-steps", 1, dtype=np.int64)
        rule = optimizer_settings(settings.optimizer, lr=settings.lr if role == "actor" else settings.value_lr)
        return OptimizerState(gradient, m, s, steps), allocator.given(rule)
