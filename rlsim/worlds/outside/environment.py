"""A user's environment, with its observations and actions as numbers, and its answers checked."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from math import isfinite
from pickle import PicklingError, loads
from typing import Any

import numpy as np

from rlsim.core.errors import InputError
from rlsim.worlds.outside.spaces import box_axes, hashable, values_of

State = Any  # a number, or an array where observations are continuous


class OutsideEnvironment:
    """It follows Gymnasium's interface, or the older Gym's, whose `step` has one flag and `reset` no info."""

    def __init__(self, make: Callable[[], Any] | None, env: Any) -> None:
        """Without a function to `make` more of them, runs side by side get deep copies."""
        self.env, self._make = env, make
        space = getattr(env, "observation_space", None)
        self.axes = box_axes(space)  # 0 unless its observations are continuous, and so are their own states
        self.observations = [] if self.axes else values_of(space, "observation_space")
        self.actions = values_of(getattr(env, "action_space", None), "action_space")
        self._numbers = {observation: number for number, observation in enumerate(self.observations)}
        parameters = inspect.signature(getattr(env, "unwrapped", env).reset).parameters.values()
        self.takes_seed = any(each.name == "seed" or each.kind is each.VAR_KEYWORD for each in parameters)

    def another(self) -> "OutsideEnvironment":
        """One that can be stepped without touching this one."""
        other = object.__new__(OutsideEnvironment)
        vars(other).update(vars(self))
        try:
            other.env = self._make() if self._make else deepcopy(self.env)
        except (TypeError, PicklingError) as error:
            raise InputError(
                f"each run needs its own environment, and this one cannot be copied: {error}. "
                "Give a function that makes one, as in rlsim.load(lambda: MyEnv())."
            ) from None
        return other

    def reset(self, seed: int | None = None) -> State:
        """The state in which an episode begins."""
        answer = self.env.reset(seed=seed) if seed is not None and self.takes_seed else self.env.reset()
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], Mapping)
        return self.state_of(answer[0] if has_info else answer)

    def step(self, action: int) -> tuple[State, float, bool, bool]:
        """The next state, the reward, and whether the episode has terminated or been truncated."""
        match answer := self.env.step(self.actions[action]):
            case (observation, reward, terminated, truncated, _):
                pass
            case (observation, reward, done, Mapping() as info):
                truncated = done and info.get("TimeLimit.truncated", False)
                terminated = done and not truncated
            case _:
                raise InputError(
                    f"step should return (observation, reward, terminated, truncated, info), not {answer!r:.60}."
                )
        if not hasattr(reward, "__float__") or not isfinite(reward):
            raise InputError(f"step({self.actions[action]}) gave the reward {reward!r:.60}. Give a finite number.")
        return self.state_of(observation), float(reward), bool(terminated), bool(truncated and not terminated)

    def state_of(self, observation: Any) -> State:
        try:
            if self.axes:
                return np.asarray_chkfinite(np.array(observation, float)).reshape(self.axes)
            return self._numbers[hashable(observation)]
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"the observation {observation!r:.60} is not in its observation_space, {self.env.observation_space}."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle its code too, since it is often a class in a notebook. If it can be made anew, it is."""
        import cloudpickle

        return _unpickled, (cloudpickle.dumps((self._make, None if self._make else self.env)),)


def _unpickled(data: bytes) -> OutsideEnvironment:
    make, env = loads(data)
    return OutsideEnvironment(make, make() if make else env)
