"""The forms that a policy for a continuous world may be given in."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from rlsim.algorithms.engine.approximator import Approximator
from rlsim.api.continuous_result import ContinuousResult, observation_row
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase
from rlsim.files.formats.function_policy_file import function_from_data, read_function
from rlsim.runs.continuous.rollouts import ContinuousPolicy, draw_actions


def continuous_policy(policy: Any, axes: int, actions: Sequence[str]) -> ContinuousPolicy:
    """From a result, a policy file or its data, "uniform", or a function from an observation to an action."""
    if isinstance(policy, str) and policy == "uniform":
        return lambda points: np.full((len(points), len(actions)), 1 / len(actions))
    if callable(policy):
        return lambda points: np.eye(len(actions))[[_number(policy(point.copy()), actions) for point in points]]
    function = _function(policy)
    if (made_for := (len(function.axes), len(function.action_names))) != (axes, len(actions)):
        raise InputError(f"this policy is for {_sizes(*made_for)}, and here there are {_sizes(axes, len(actions))}.")
    return function.probabilities


def continuous_player(policy: Any, env: Any, seed: int) -> Callable[[Any], int]:
    """For an environment with a `Box` of observations."""
    if not hasattr(env.action_space, "n"):
        raise InputError(f"the environment's actions should be Discrete, not {env.action_space!r:.60}.")
    axes, first = int(np.prod(env.observation_space.shape)), int(getattr(env.action_space, "start", 0))
    names = getattr(getattr(env, "unwrapped", env), "action_names", None) or list(map(str, range(env.action_space.n)))
    probabilities, random = continuous_policy(policy, axes, names), np.random.default_rng(seed)
    return lambda observation: first + int(draw_actions(probabilities(observation_row(observation, axes)), random)[0])


def _function(policy: Any) -> Approximator:
    if isinstance(policy, ContinuousResult):
        return policy.function
    if isinstance(policy, Path) or (isinstance(policy, str) and policy not in ("optimal", "painted")):
        return read_function(policy)
    if isinstance(policy, Mapping):
        return function_from_data(dict(policy))
    raise InputError(
        "a policy for a continuous world is the result of a run there, a policy file, 'uniform', or a function from "
        f"an observation to an action, not {policy!r:.60}."
    )


def _number(action: Any, actions: Sequence[str]) -> int:
    if isinstance(action, Integral) and 0 <= int(action) < len(actions):
        return int(action)
    if isinstance(action, str) and action in actions:
        return actions.index(action)
    raise InputError(f"the policy returned {action!r:.60}. Return one of {', '.join(actions)}, or its number from 0.")


def _sizes(axes: int, actions: int) -> str:
    return f"{count_phrase(axes, 'number')} in an observation and {count_phrase(actions, 'action')}"
