"""The deadly triad (Sutton and Barto, section 11.3), as three switches on a run of semi-gradient TD."""

from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.mdp.typed_features import feature_rows, typed_by_action
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import suggested_algorithms
from rlsim.worlds.world import behaviour_of, features_of

_METHOD = "semi-gradient-td"


class Triad(NamedTuple):
    approximation: bool
    bootstrapping: bool
    off_policy: bool


def triad_of(setup: RunSetup) -> Triad | None:
    """None unless the world has features and a behaviour policy of its own, and the run is semi-gradient TD."""
    if setup.choice.algorithm.name != _METHOD or not (behaviour_of(setup.subject) and features_of(setup.subject)):
        return None
    settings: Any = setup.choice.parameters
    bootstraps = not (settings.has_traces and settings.lambda_ == 1)
    return Triad(settings.features != "one-hot", bootstraps, setup.options.behaviour is not None)


def with_triad(problem: CompiledWorld, options: RunOptions, triad: Triad) -> RunOptions:
    """The options with these parts on. Whatever the features, the first values are those that the world opens with.

    λ = 1 has the Monte Carlo target. Its off-policy samples may have an infinite variance, so it sweeps in expectation.
    """
    if typed_by_action(problem.mdp):
        raise InputError("this world's features are typed for each action, so they cannot give state values.")
    usual = choose(next(iter(suggested_algorithms(problem.subject)), _METHOD))
    weights, rows = getattr(usual.parameters, "weights", "0"), feature_rows(problem.mdp)
    weights = weights if len(weights.split()) in (1, rows.shape[1]) else "1"  # the features have been edited
    changes: dict[str, Any] = {"features": "world", "weights": weights}
    if not triad.approximation:
        values = (rows * np.array(weights.split(), float)).sum(axis=1)
        changes = {"features": "one-hot", "weights": values[problem.mdp.live]}
    changes |= {"lambda": 0} if triad.bootstrapping else {"lambda": 1, "n": 1, "updating": "expected"}
    text = choose(options.algorithms[0], **changes).text
    return options.changed(algorithms=(text,), behaviour="world" if triad.off_policy else None)
