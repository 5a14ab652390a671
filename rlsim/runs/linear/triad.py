"""The deadly triad (Sutton and Barto, section 11.3), as three switches on a run of semi-gradient TD."""

from typing import Any, NamedTuple

from rlsim.algorithms.catalogue import choose
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.worlds.world import behaviour_of, features_of

_METHOD = "semi-gradient-td"
_SETTINGS: dict[tuple[str, bool], dict[str, Any]] = {
    ("approximation", True): {"features": "world"},
    ("approximation", False): {"features": "one-hot"},
    ("bootstrapping", True): {"lambda": 0, "updating": "sampled"},
    # λ = 1 has the Monte Carlo target. Its off-policy samples may have an infinite variance, so it sweeps instead.
    ("bootstrapping", False): {"lambda": 1, "n": 1, "updating": "expected"},
}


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


def with_part(options: RunOptions, part: str, is_on: bool) -> RunOptions:
    """The options with one field of the `Triad` switched, and the settings of the other two as they were."""
    if part == "off_policy":
        return options.changed(behaviour="world" if is_on else None)
    return options.changed(algorithms=(choose(options.algorithms[0], **_SETTINGS[part, is_on]).text,))
