"""What `auto` stands for, and the other parameters that a world calls for.

`benchmarks/continuous_quality.py` and `benchmarks/text_quality.py` measure the result.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlsim.algorithms import default_parameters
from rlsim.algorithms.default_parameters import Defaults
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.rounding import significant
from rlsim.mdp.table import MDP
from rlsim.worlds.continuous.simulator import Dynamics, Simulator

_LONG_ROLLOUTS = {"rollout": 512, "batch": 128}
_SETTLING_STEPS, _EXPLORING_STEPS = 250_000, 150_000
_RESPONSE_LENGTH = 5  # in steps, roughly


def reinforce_steps(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    """Where rewards add up, a return is far larger than a reward, and an episode's steps all push the same way."""
    if parameters.is_table:
        return _tabular_steps(default_parameters.reinforce, world)
    traits = _table_traits(world)
    adds_up = not (traits and traits.mdp.can_end) or traits.shortest_path
    share = 0.002 if adds_up else 0.05
    if parameters.has_network and traits and traits.close_actions:  # rare rewards barely move a network
        share = 0.5
    return _steps(parameters, features, world, share if parameters.baseline else share / 10, 0.02)


def actor_critic_steps(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    if parameters.is_table:
        return _tabular_steps(default_parameters.actor_critic, world)
    return _steps(parameters, features, world, 0.05, 0.2)


def clipped_rates(parameters: Any, features: FeatureMap, world: Dynamics) -> Defaults:
    """Normalized advantages stay as large at the optimum as anywhere, so the rate must fall for the policy to settle.

    Under a KL penalty, the optimum's preferences differ from the reference's by rewards over β. Where that is small,
    so must the steps be. Where it is large, the best response may be a rare one, and an entropy bonus helps to find it.
    """
    reach = _reward_spread(world) / parameters.kl if parameters.kl else np.inf
    length = 1 if parameters.is_table else features.squared_length**0.5
    rate, value_rate = (
        (0.001, 0.002) if parameters.has_network else (0.02 / length, 0.02 * _reward_size(world) / length)
    )
    rate *= min(max(reach / 3, 0.001), 1)
    batch = min(parameters.batch, getattr(parameters, "rollout", 0) or parameters.group * _RESPONSE_LENGTH)
    updates = _SETTLING_STEPS * parameters.epochs // batch
    bonus = min(reach / 10, 0.8) if parameters.kl and reach > 1 and getattr(parameters, "normalize", True) else 0
    return {
        "lr": f"linear:{rate:.1g}:{rate / 40:.1g}:{updates}",
        "value_lr": significant(value_rate, 1),
        "entropy": f"linear:{bonus:.1g}:0:{_EXPLORING_STEPS}" if bonus else 0.0,
    }


def ppo(world: WorldTraits) -> Defaults:
    """A tree of responses has many states, and each is seldom visited."""
    return _LONG_ROLLOUTS if world.mdp.responses else {}


def ppo_continuous(world: Simulator) -> Defaults:
    return _LONG_ROLLOUTS


def _tabular_steps(defaults: Callable[[WorldTraits], Defaults], world: Dynamics) -> Defaults:
    own = defaults(traits) if (traits := _table_traits(world)) else {}
    return {key: own.get(key, 0.1) for key in ("alpha", "value_alpha")}


def _steps(parameters: Any, features: FeatureMap, world: Dynamics, actor: float, critic: float) -> Defaults:
    """The step sizes with which an update moves a preference or a value by about these shares of its error."""
    widest = max(map(int, parameters.hidden.split("x"))) if parameters.has_network else 0
    length = 4 * widest or features.squared_length
    return {
        "alpha": min(significant(actor / length / _reward_size(world), 1), 1),
        "value_alpha": min(significant(critic / length, 1), 1),
    }


def _table_traits(world: Dynamics) -> WorldTraits | None:
    return WorldTraits(world) if isinstance(world, MDP) and not world.why_no_table else None


def _reward_size(world: Dynamics) -> float:
    return traits.reward_size if (traits := _table_traits(world)) else 1.0


def _reward_spread(world: Dynamics) -> float:
    """Of the rewards that are not 0. In a tree of responses, those are the responses' own."""
    rewards = traits.rewards if (traits := _table_traits(world)) else np.zeros(0)
    return float(rewards[rewards != 0].std() or np.abs(rewards).max()) if rewards.any() else 1.0
