"""The policy file of a continuous world, which holds features and weights in the place of a table."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.core.subject import Capability
from rlsim.files.formats.policy_file import VERSION
from rlsim.files.formats.result_tables import policy_source
from rlsim.files.formats.world_file import subject_data
from rlsim.files.json_text import check_version, json_text, read_json
from rlsim.runs.snapshot import Snapshot


class FeatureRecipe(FrozenModel):
    """Each axis is scaled from `low` and `high` to [0, 1] and clipped, unless the features are `raw`."""

    kind: str
    groups: int | None = None
    tilings: int | None = None
    tiles: int | None = None
    degree: int | None = None
    axes: tuple[str, ...] = ()
    low: tuple[float, ...] = Field(min_length=1)
    high: tuple[float, ...] = Field(min_length=1)


class FunctionPolicyFile(FrozenModel):
    """A policy for a continuous world. The value of an action is its row of weights times the features."""

    format: Literal["rlsim-policy"] = "rlsim-policy"
    version: Literal[1] = 1
    world: dict[str, Any] | None = Field(default=None, description="The world, as its own file holds it.")
    source: dict[str, Any] = Field(default={}, description="The algorithm, its parameters, the seed and the length.")
    policy: Literal["greedy", "uniform"] = Field(description="The first best action, or what prediction evaluated.")
    actions: tuple[str, ...] = Field(min_length=1, description="In the order of their numbers.")
    features: FeatureRecipe
    weights: tuple[tuple[float | None, ...], ...] | tuple[float | None, ...] = Field(
        description="A row for each action, or one list for state values. They are null only where a run diverged."
    )


def function_policy_data(snapshot: Snapshot) -> dict[str, Any]:
    assert snapshot.function
    subject = snapshot.setup.subject
    head: dict[str, Any] = {"format": "rlsim-policy", "version": VERSION}
    if subject.has(Capability.SIMULATOR):  # any other is code
        head["world"] = subject_data(subject.changed(opens_with=None))
    policy = "uniform" if snapshot.setup.choice.algorithm.predicts else "greedy"
    return head | {"source": policy_source(snapshot), "policy": policy} | snapshot.function.data()


def function_policy_text(snapshot: Snapshot) -> str:
    return json_text(function_policy_data(snapshot))


def read_function(path: str | Path) -> LinearFunction:
    data = read_json(path)
    with error_location(path):
        return function_from_data(data)


def function_from_data(data: dict[str, Any]) -> LinearFunction:
    check_version(data, VERSION)
    if not isinstance(data.get("policy"), str):
        raise InputError("it holds no policy for a continuous world, which would have features and weights.")
    file = FunctionPolicyFile.picked_from(data)
    with error_location("features"):
        features = _feature_map(file.features, len(file.actions) if file.policy == "greedy" else 0)
    lengths = {len(row) if isinstance(row, tuple) else 0 for row in file.weights}
    weights = np.array(file.weights if len(lengths) == 1 else (), float)
    if weights.shape != features.shape:
        rows = f"{features.shape[0]} rows of " if len(features.shape) > 1 else ""
        raise InputError(f"weights: these features and actions call for {rows}{features.count:,} numbers.")
    if not np.isfinite(weights).all():
        raise InputError("weights: some are null, because the run had diverged. Learn again with a smaller step size.")
    return LinearFunction(features, weights, file.actions)


def _feature_map(recipe: FeatureRecipe, actions: int) -> FeatureMap:
    if len(recipe.low) != len(recipe.high):
        raise InputError("low and high should each have one number for each axis.")
    sizes = recipe.model_dump(exclude={"kind", "axes", "low", "high"}, exclude_none=True)
    parameters = FeatureParameters.checked({"features": recipe.kind, **sizes})
    axes = recipe.axes if len(recipe.axes) == len(recipe.low) else tuple(map(str, range(len(recipe.low))))
    return FeatureMap(parameters, StateSpace(axes, np.array(recipe.low), np.array(recipe.high)), actions)
