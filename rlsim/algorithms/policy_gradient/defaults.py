"""The step sizes that `auto` stands for, and the other parameters that a world calls for."""

from typing import Any

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.defaults import Defaults
from rlsim.mdp.table import MDP
from rlsim.worlds.continuous.simulator import Dynamics, Simulator


def reinforce_steps(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    if parameters.is_table:
        return _tabular_steps(default_parameters.reinforce, world)
    return _steps(parameters, features, world, 0.02, 0.02)


def actor_critic_steps(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    if parameters.is_table:
        return _tabular_steps(default_parameters.actor_critic, world)
    return _steps(parameters, features, world, 0.1, 0.1)


def ppo_rates(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    if parameters.has_network:
        return {"lr": 0.001, "value_lr": 0.001}
    return {"lr": 0.01, "value_lr": _rounded(0.02 * _return_size(world))}


def grpo_rates(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    return {"lr": ppo_rates(parameters, features, world)["lr"]}


def ppo_continuous(world: Simulator) -> Defaults:
    return {"rollout": 512, "batch": 128}


def _tabular_steps(defaults: Any, world: Dynamics) -> Defaults:
    own = defaults(WorldTraits(world)) if isinstance(world, MDP) and not world.why_no_table else {}
    return {key: own.get(key, 0.1) for key in ("alpha", "value_alpha")}


def _steps(parameters: Any, features: FeatureMap, world: Dynamics, actor: float, critic: float) -> Defaults:
    length = 100 if parameters.has_network else features.squared_length
    return {"alpha": _rounded(actor / length / _return_size(world)), "value_alpha": _rounded(critic / length)}


def _return_size(world: Dynamics) -> float:
    """Roughly how large a return is."""
    if isinstance(world, Simulator) or world.why_no_table:
        return 10.0
    return WorldTraits(world).reward_size


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")


def ppo(world: WorldTraits) -> Defaults:
    return {}


def grpo(world: WorldTraits) -> Defaults:
    return {}
