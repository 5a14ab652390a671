"""Between rlsim and Gymnasium, which is imported only when one of these is called."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.api.result import Result
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import InputError, suggestion
from rlsim.files.gymnasium_worlds import Naming, naming, require_gymnasium
from rlsim.files.policy_file import policy_in, read_policy
from rlsim.mdp.policies import NamedPolicy

if TYPE_CHECKING:
    from rlsim.api.world_env import WorldEnv


def environment(world: WorldLike, *, seed: int = 0) -> "WorldEnv":
    """Any world as a `gymnasium.Env`. The seed draws a testbed's arms; `reset(seed=...)` seeds the episodes."""
    require_gymnasium()
    from rlsim.api.world_env import WorldEnv

    return WorldEnv(load(world).problem(seed).mdp)


def player(policy: str | Path | NamedPolicy | Result, env: Any, *, seed: int = 0) -> Callable[[Any], int]:
    """A policy as a function from `env`'s observation to its action. The seed draws a random policy's actions."""
    require_gymnasium()
    from rlsim.api.world_env import WorldEnv

    named = policy.policy if isinstance(policy, Result) else policy
    choices = policy_in(named) if isinstance(named, Mapping) else read_policy(named)
    inner = env.unwrapped
    names = Naming(inner.mdp.states.__getitem__, inner.mdp.action_names) if isinstance(inner, WorldEnv) else naming(env)
    random = np.random.default_rng(seed)

    def act(observation: Any) -> int:
        if (state := names.state(observation)) not in choices:
            raise InputError(f"the policy has no action for state {state!r}. Was it made for this environment?")
        if not isinstance(action := choices[state], str):
            chances = np.array(list(action.values()))
            action = list(action)[random.choice(len(chances), p=chances / chances.sum())]
        if action not in names.actions:
            raise InputError(f"the environment has no action {action!r}. {suggestion(action, names.actions)}")
        return names.actions.index(action)

    return act
