"""The deadly triad (Sutton and Barto, section 11.3), as three switches on a run of semi-gradient TD."""

from typing import Any, NamedTuple

from rlsim.algorithms.catalogue import choose
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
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


def with_triad(options: RunOptions, triad: Triad) -> RunOptions:
    """The options with just these parts on.

    λ = 1 has the Monte Carlo target. Its off-policy samples may have an infinite variance, so it sweeps in expectation.
    """
    changes: dict[str, Any] = {"features": "world" if triad.approximation else "one-hot"}
    changes |= {"lambda": 0} if triad.bootstrapping else {"lambda": 1, "n": 1, "updating": "expected"}
    text = choose(options.algorithms[0], **changes).text
    return options.changed(algorithms=(text,), behaviour="world" if triad.off_policy else None)
