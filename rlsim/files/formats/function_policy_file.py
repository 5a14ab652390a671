"""The policy file of a continuous world, which holds features and weights in the place of a table."""

from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from pydantic import Field

from rlsim.algorithms.dqn.function import QNetwork
from rlsim.algorithms.engine.approximator import Approximator
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.algorithms.policy_gradient.function import Estimate, SoftmaxFunction
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.core.subject import Capability, Subject
from rlsim.files.formats.policy_file import VERSION
from rlsim.files.formats.values_and_policy import policy_source
from rlsim.files.formats.world_file import subject_data
from rlsim.files.json_text import check_version, json_text, read_json
from rlsim.optimization.networks.layers import Layer
from rlsim.runs.snapshot import Snapshot
from rlsim.worlds.continuous.simulator import Simulator


class FeatureRecipe(FrozenModel):
    """Each axis is scaled from `low` and `high` to [0, 1] and clipped, except for `raw` and `scaled` features."""

    kind: str
    groups: int | None = None
    tilings: int | None = None
    tiles: int | None = None
    degree: int | None = None
    axes: tuple[str, ...] = ()
    low: tuple[float, ...] = Field(min_length=1)
    high: tuple[float, ...] = Field(min_length=1)


Numbers = tuple[float | None, ...]  # null only where a run diverged


class LayerNumbers(FrozenModel):
    """A layer's outputs are its inputs times `weights`, plus `biases`. Every layer but the last then takes a ReLU."""

    weights: tuple[Numbers, ...] = Field(description="A row for each input, with a number for each unit.")
    biases: Numbers


class EstimateNumbers(FrozenModel):
    """A function of the features: linear, or a network."""

    weights: tuple[Numbers, ...] | Numbers = Field(
        default=(),
        description="A row for each action, or one list for state values. They are null only where a run diverged.",
    )
    network: tuple[LayerNumbers, ...] = Field(default=(), description="In the place of `weights`: its layers.")


class FunctionPolicyFile(EstimateNumbers):
    """A policy for a continuous world. Each action has an output: of its row of weights, or of the network."""

    format: Literal["rlsim-policy"] = "rlsim-policy"
    version: Literal[1] = 1
    world: dict[str, Any] | None = Field(default=None, description="The world, as its own file holds it.")
    source: dict[str, Any] = Field(default={}, description="The algorithm, its parameters, the seed and the length.")
    policy: Literal["greedy", "softmax", "uniform"] = Field(
        description="The first action with the highest output; a softmax of the outputs; or what prediction evaluated."
    )
    actions: tuple[str, ...] = Field(min_length=1, description="In the order of their numbers.")
    features: FeatureRecipe
    critic: EstimateNumbers | None = Field(default=None, description="Of a softmax policy: its state values.")


def function_policy_data(snapshot: Snapshot) -> dict[str, Any]:
    assert snapshot.function
    algorithm = cast(Learner, snapshot.setup.choice.algorithm)
    policy = "uniform" if algorithm.predicts else "softmax" if algorithm.learns is LearnedTable.POLICY else "greedy"
    return function_data(snapshot.setup.problem.subject, policy_source(snapshot), policy, snapshot.function)


def function_data(subject: Subject, source: dict[str, Any], policy: str, function: Approximator) -> dict[str, Any]:
    head: dict[str, Any] = {"format": "rlsim-policy", "version": VERSION}
    if subject.has(Capability.SIMULATOR):  # any other is code
        head["world"] = subject_data(subject.changed(opens_with=None))
    return head | {"source": source, "policy": policy} | function.data()


def function_policy_text(snapshot: Snapshot) -> str:
    return json_text(function_policy_data(snapshot))


def read_function(path: str | Path) -> Approximator:
    data = read_json(path)
    with error_location(path):
        return function_from_data(data)


def function_from_data(data: dict[str, Any]) -> Approximator:
    check_version(data, VERSION)
    if not isinstance(data.get("policy"), str):
        raise InputError("it holds no policy for a continuous world, which would have features and weights.")
    file = FunctionPolicyFile.picked_from(data)
    actions = 0 if file.policy == "uniform" else len(file.actions)
    with error_location("features"):
        features = _feature_map(file.features, 0 if file.network else actions)
    if file.policy == "greedy" and file.network:
        layers = cast(tuple[Layer, ...], _estimate(file, features.count, actions))
        return QNetwork(features, layers, file.actions, features.space.axes)
    if file.policy != "softmax":
        return LinearFunction(features, _numbers(file.weights, features.shape, "weights"), file.actions)
    actor = _estimate(file, features.count, actions)
    with error_location("critic"):
        critic = _estimate(file.critic, features.count, 0) if file.critic else None
        return SoftmaxFunction(features, actor, critic, file.actions)


def function_for(data: dict[str, Any], simulator: Simulator) -> Approximator:
    """The function in a policy file's data, which must fit the world."""
    function = function_from_data(data)
    if (len(function.axes), function.action_names) != (len(simulator.axes), simulator.action_names):
        raise InputError("its policy is not for the axes and actions of its world.")
    return function


def _estimate(listed: EstimateNumbers, inputs: int, actions: int) -> Estimate:
    """With no `actions`, it has one output."""
    if not listed.network:
        return _numbers(listed.weights, (actions, inputs) if actions else (inputs,), "weights")
    widths = [inputs, *(len(layer.biases) for layer in listed.network[:-1]), actions or 1]
    return tuple(
        Layer(
            _numbers(layer.weights, (below, width), f"network[{place}].weights"),
            _numbers(layer.biases, (width,), f"network[{place}].biases"),
        )
        for place, (layer, (below, width)) in enumerate(zip(listed.network, pairwise(widths), strict=True))
    )


def _numbers(listed: tuple[Any, ...], shape: tuple[int, ...], key: str) -> Floats:
    lengths = {len(row) if isinstance(row, tuple) else 0 for row in listed}
    numbers = np.array(listed if len(lengths) == 1 else (), float)
    if numbers.shape != shape:
        rows = f"{shape[0]} rows of " if len(shape) > 1 else ""
        raise InputError(f"{key}: these features and actions call for {rows}{shape[-1]:,} numbers.")
    if not np.isfinite(numbers).all():
        raise InputError(f"{key}: some are null, because the run had diverged. Learn again with a smaller step size.")
    return numbers


def _feature_map(recipe: FeatureRecipe, actions: int) -> FeatureMap:
    if len(recipe.low) != len(recipe.high):
        raise InputError("low and high should each have one number for each axis.")
    sizes = recipe.model_dump(exclude={"kind", "axes", "low", "high"}, exclude_none=True)
    parameters = FeatureParameters.checked({"features": recipe.kind, **sizes})
    axes = recipe.axes if len(recipe.axes) == len(recipe.low) else tuple(map(str, range(len(recipe.low))))
    return FeatureMap(parameters, StateSpace(axes, np.array(recipe.low), np.array(recipe.high)), actions)
