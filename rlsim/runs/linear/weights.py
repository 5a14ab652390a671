"""What becomes of a linear method's weights when its run is changed, and what to say when they diverge."""

from typing import cast

import numpy as np

from rlsim.algorithms.engine.allocator import Stores
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.parameters import WeightParameters
from rlsim.core.errors import InputError
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.transfer import TableIndex, index_mapping, same_layout

_BESIDE_WEIGHTS = "second-weights", "inverse"  # TDC's v, and LSTD's A⁻¹
_WEIGHTS = "weights", *_BESIDE_WEIGHTS


def refuse_starting_table(setup: RunSetup) -> None:
    if setup.options.values or setup.options.q:
        raise InputError(f"{setup.choice.algorithm.name} keeps weights, not a table. Give the first ones as weights=.")


def same_features(old: RunSetup, new: RunSetup) -> bool:
    """Whether weights that were learned under one setup mean the same under the other, and began the same."""
    before, after = old.choice.parameters, new.choice.parameters
    return all(getattr(before, key, None) == getattr(after, key, None) for key in WeightParameters.model_fields)


def outdated_weights(old: RunSetup, new: RunSetup) -> tuple[str, ...]:
    """The names of the stores that start afresh. All do with other features, or with other first weights.

    An edit that adds or removes states renumbers one-hot features. Only the weights themselves can follow that.
    """
    if not same_features(old, new):
        return _WEIGHTS
    is_one_hot = getattr(new.choice.parameters, "features", "") == "one-hot"
    return _BESIDE_WEIGHTS if is_one_hot and not same_layout(old.problem.mdp, new.problem.mdp) else ()


def carry_weights(
    old: Stores, old_features: FeatureMap, new: Stores, new_features: FeatureMap, setup: RunSetup
) -> None:
    """One-hot weights follow their states and actions into an edited world, as a table's entries do."""
    before, after = old_features.space.mdp, new_features.space.mdp
    if "weights" not in old or new_features.name != "one-hot" or not (before and after) or before is after:
        return
    states, pairs = index_mapping(TableIndex.of(before), after)
    if len(new_features.shape) == 1:
        kept = np.flatnonzero(after.live & (states >= 0) & before.live[states])
        sources, targets = old_features.numbers[states[kept], 0], new_features.numbers[kept, 0]
    else:
        kept = np.flatnonzero(pairs >= 0)
        sources, targets = (
            features.numbers[mdp.state_of[each], 0] + mdp.action[each].astype(int) * features.count
            for features, mdp, each in ((old_features, before, pairs[kept]), (new_features, after, kept))
        )
    weights = new["weights"][1]
    weights[:] = cast(WeightParameters, setup.choice.parameters).first_weights(new_features)  # for the new states
    weights[:, targets.astype(int)] = old["weights"][1][:, sources.astype(int)]


def divergence_advice(setup: RunSetup) -> str:
    if setup.behaviour_policy() is not None and setup.choice.algorithm.name in ("semi-gradient-td", "true-online-td"):
        return "Features, bootstrapping and off-policy steps together can do so at any step size: the deadly triad."
    return "Try a smaller step size, or other features."
