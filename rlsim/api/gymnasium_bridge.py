"""Using rlsim's worlds and policies with Gymnasium, which is imported only when one of these functions is called."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from rlsim.api.arguments import PolicyLike
from rlsim.api.checked_call import checked_call
from rlsim.api.continuous_policies import continuous_player
from rlsim.api.python_values import python_policy
from rlsim.api.result import Result
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.subject import Capability
from rlsim.files.formats.policy_file import read_policy
from rlsim.files.importers.gymnasium_worlds import EnvNames, env_names, require_gymnasium
from rlsim.files.importers.python_objects import is_environment
from rlsim.mdp.policies import policy_from_names
from rlsim.worlds.changes import changes_of, varies
from rlsim.worlds.continuous import ContinuousWorld
from rlsim.worlds.outside.spaces import values_of

if TYPE_CHECKING:
    import gymnasium


@checked_call
def environment(world: WorldLike, *, seed: int = 0) -> "gymnasium.Env[Any, Any]":
    """Any world as a `gymnasium.Env`. The seed draws a testbed's arms; `reset(seed=...)` seeds the episodes."""
    require_gymnasium()
    from rlsim.api.continuous_env import ContinuousEnv
    from rlsim.api.gymnasium_env import WorldEnv

    if varies((world := load(world)).subject):
        fixed = "changes=[]" if changes_of(world.subject) else "drift=0"
        raise InputError(f"an environment does not change or drift as this world does. Give world.changed({fixed}).")
    if world.subject.has(Capability.SIMULATOR):
        return ContinuousEnv(cast(ContinuousWorld, world.subject))
    return WorldEnv(world.table(seed))


@checked_call
def player(policy: PolicyLike, env: Any, *, seed: int = 0) -> Callable[[Any], Any]:
    """A policy as a function from `env`'s observation to its action. The seed draws a random policy's actions."""
    require_gymnasium()
    from gymnasium.spaces import Box

    from rlsim.api.gymnasium_env import WorldEnv

    if not is_environment(env):
        raise InputError(f"env: should be a Gymnasium environment, not {env!r:.60}.")
    if isinstance(getattr(env, "observation_space", None), Box):
        return continuous_player(policy, env, seed)
    inner = getattr(env, "unwrapped", env)
    mdp = inner.mdp if isinstance(inner, WorldEnv) else None
    if isinstance(policy, Result):
        choices = dict(policy.policy)
    elif isinstance(policy, str | Path):
        choices = read_policy(policy)
    else:
        own = mdp or load(env).problem().mdp
        policy_from_names(own, choices := python_policy(policy, own), partial=True)
    names = EnvNames(mdp.numbering.states.__getitem__, mdp.numbering.actions) if mdp else env_names(env, choices)
    actions = dict(zip(names.actions, values_of(env.action_space, "action_space"), strict=True))
    random = np.random.default_rng(seed)

    def act(observation: Any) -> Any:
        if (state := names.state(observation)) not in choices:
            raise InputError(f"the policy has no action for state {state!r}. Was it made for this environment?")
        if not isinstance(action := choices[state], str):
            probabilities = np.array(list(action.values()))
            action = list(action)[random.choice(len(probabilities), p=probabilities / probabilities.sum())]
        if action not in names.actions:
            raise InputError(f"the environment has no action {action!r}. {did_you_mean(action, names.actions)}")
        return actions[action]

    return act
