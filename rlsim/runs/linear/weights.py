"""What becomes of a linear method's weights when its run is changed, and what to say when they diverge."""

import numpy as np

from rlsim.algorithms.engine.allocator import Stores
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.parameters import WeightParameters
from rlsim.core.errors import InputError
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.transfer import TableIndex, index_mapping

_WEIGHTS = "weights", "second-weights", "inverse"


def refuse_starting_table(setup: RunSetup) -> None:
    if setup.options.values or setup.options.q:
        raise InputError(f"{setup.choice.algorithm.name} keeps weights, not a table. Give the first ones as weights=.")


def same_features(old: RunSetup, new: RunSetup) -> bool:
    """Whether weights that were learned under one setup mean the same under the other, and began the same."""
    before, after = old.choice.parameters, new.choice.parameters
    return all(getattr(before, key, None) == getattr(after, key, None) for key in WeightParameters.model_fields)


def outdated_weights(old: RunSetup, new: RunSetup) -> tuple[str, ...]:
    """The names of the stores that start afresh, as they do with other features or other first weights."""
    return () if same_features(old, new) else _WEIGHTS


def carry_weights(old: Stores, old_features: FeatureMap, new: Stores, new_features: FeatureMap) -> None:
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
    if old["weights"][1].shape == weights.shape:  # they were copied by position, where a new state has none
        weights[:] = 0
    weights[:, targets.astype(int)] = old["weights"][1][:, sources.astype(int)]


def divergence_advice(setup: RunSetup) -> str:
    if setup.behaviour_policy() is not None and setup.choice.algorithm.name in ("semi-gradient-td", "true-online-td"):
        return "Features, bootstrapping and off-policy steps together can do so at any step size: the deadly triad."
    return "Try a smaller step size, or other features."
