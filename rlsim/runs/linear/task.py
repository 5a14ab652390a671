"""The task that a run sets a linear method."""

from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.task import LinearTask
from rlsim.runs.setup import RunSetup


def task_of(setup: RunSetup, features: FeatureMap) -> LinearTask:
    given = setup.choice.parameters, features, setup.problem.dynamics
    if setup.problem.simulator or not setup.choice.algorithm.takes_policy:
        return LinearTask(*given)
    # Typed experience may come from any policy.
    is_off_policy = setup.behaviour_policy() is not None or bool(setup.options.experience)
    return LinearTask(*given, setup.given_policy(), is_off_policy)
