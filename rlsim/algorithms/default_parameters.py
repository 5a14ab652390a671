"""The parameters that a world calls for, where the standard ones would not learn it.

Each function gives only what should differ. `benchmarks/defaults.py` measures the result on every built-in world.
"""

from typing import Any

from rlsim.algorithms.engine.parameters import MAX_STORED_STEPS
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.core.rounding import significant

Defaults = dict[str, Any]


def td_control(world: WorldTraits) -> Defaults:
    """With a constant α, Q keeps fluctuating by more than the differences between close actions."""
    if world.random_and_endless:  # from far below the values, the action that was tried most would look best
        usual_value = rounded(world.mean_reward / (1 - world.mdp.gamma))
        return {"initial": usual_value, "alpha": "visits:0.75", "epsilon": 0.5}
    if not world.mdp.can_end:  # no new episode ever moves the agent away from a poor loop
        return {"epsilon": 0.2}
    if world.mdp.is_bandit:
        return {"alpha": "average"} if world.random else {}
    return {"alpha": "inverse:0.1:5000"} if world.close_actions else {}


def q_learning(world: WorldTraits) -> Defaults:
    """The maximum of many noisy estimates is biased upward, so α must be small."""
    if world.many_close_actions:
        return {"alpha": "inverse:0.015:45000", "epsilon": 1}
    return td_control(world) | ({"epsilon": 0.2} if world.close_actions and world.long_episodes else {})


def double_q_learning(world: WorldTraits) -> Defaults:
    if world.many_close_actions:
        return {"alpha": 0.01, "epsilon": 1}
    return {"alpha": "inverse:0.2:2000", "epsilon": 0.2} if world.close_actions else td_control(world)


def sarsa(world: WorldTraits) -> Defaults:
    """Each of many actions needs its share of tries, but in the end Q should be that of a nearly greedy policy."""
    if world.many_close_actions:
        return {"alpha": "average", "epsilon": "linear:1:0.1:300000"}
    return {"alpha": "inverse:0.2:2000", "epsilon": 0.15} if world.close_actions else td_control(world)


def n_step_sarsa(world: WorldTraits) -> Defaults:
    """A longer return is noisier, so α must fall sooner."""
    if world.many_close_actions:
        return sarsa(world) | {"n": 2}
    if world.close_actions:
        return {"alpha": "inverse:0.2:1000", "n": 2}
    if world.random_and_endless:
        return td_control(world) | {"n": 2}
    return {"alpha": "inverse:0.1:1000", "epsilon": 0.2} if world.random_steps else td_control(world)


def tree_backup(world: WorldTraits) -> Defaults:
    """It has the bias of Q-learning's maximum, and the noise of a longer return."""
    if world.many_close_actions:
        return {"alpha": "inverse:0.01:45000", "epsilon": 1, "n": 2}
    if world.close_actions and not world.long_episodes:
        return {"alpha": "average", "epsilon": 0.3}
    return n_step_sarsa(world)


def sarsa_lambda(world: WorldTraits) -> Defaults:
    if world.many_close_actions:
        return sarsa(world) | {"lambda": 0.5}
    if world.random_and_endless:
        return td_control(world) | {"lambda": 0.3}
    return {"alpha": "inverse:0.2:2000", "lambda": 0.5} if world.close_actions else td_control(world)


def dyna_q(world: WorldTraits) -> Defaults:
    """The model holds only the latest outcome of each action, so Q has to average over many models."""
    if world.many_close_actions:
        return {"alpha": "inverse:0.1:1000", "epsilon": 0.3, "planning_steps": 1}
    if world.random_steps and not world.random_and_endless:
        return {"alpha": "visits:0.7", "epsilon": 0.3}
    return td_control(world)


def mc_exploring_starts(world: WorldTraits) -> Defaults:
    """A greedy policy that loops would spend the whole run on a few episodes."""
    if not world.close_actions:
        return _episode_limit(world)
    return {"alpha": "visits:0.8"} if world.long_episodes and not world.many_close_actions else {}


def mc_on_policy(world: WorldTraits) -> Defaults:
    """A sample mean never forgets the long episodes of the first policies."""
    if world.many_close_actions:
        return {"epsilon": "inverse:1:100000"}
    if world.close_actions and world.long_episodes:
        return {"alpha": "visits:0.75", "epsilon": 0.15}
    return {"alpha": "visits:0.8", "epsilon": 0.2} if world.shortest_path else {}


def mc_off_policy(world: WorldTraits) -> Defaults:
    """It learns only from the greedy end of an episode. Where steps cost, an untried action with Q = 0 would look best,
    and lead the greedy policy into a loop that no episode corrects. So Q starts low."""
    if world.costly_steps:
        return {"initial": rounded(-10 * world.mdp.state_count * world.reward_size), "epsilon": 0.3}
    return {} if world.mdp.can_end else _episode_limit(world)


def reinforce(world: WorldTraits) -> Defaults:
    """An update is α times a return. On a search for the goal, the first returns are thousands of steps' costs."""
    if world.shortest_path:
        limit = min(max(1000, 15 * world.mdp.state_count), MAX_STORED_STEPS)
        return {"alpha": _step_size(1e-4 / world.mean_reward_size), "episode_limit": limit}
    if not world.mdp.can_end:  # γᵗ leaves nothing to learn from the late steps of a long episode
        return {"alpha": _step_size(0.1 / world.reward_size)} | _episode_limit(world)
    if world.close_actions:
        return {"alpha": _step_size(0.2 / world.reward_size), "value_alpha": 0.02}
    return {"alpha": _step_size(min(0.1, 1 / world.reward_size))}


def actor_critic(world: WorldTraits) -> Defaults:
    """α is scaled so that one large reward cannot make the policy deterministic."""
    if world.close_actions:
        critic = 0.01 if world.many_close_actions else 0.05
        return {"alpha": _step_size(0.6 / world.reward_size), "value_alpha": critic}
    return {} if world.shortest_path else {"alpha": _step_size(min(0.1, 1 / world.reward_size))}


def thompson(world: WorldTraits) -> Defaults:
    """Noise estimated from the pulls would be that of the favourite arm, and a noisier arm would be abandoned."""
    return {} if world.wins_or_loses else {"noise": rounded(world.reward_deviation)}


def dqn(world: WorldTraits) -> Defaults:
    """Every copy to the target network passes on the bias of a maximum, which grows with the number of actions."""
    if world.many_close_actions:
        return {"copy_every": 25_000}
    return {"epsilon": 0.3} if world.close_actions else {}


def _episode_limit(world: WorldTraits) -> Defaults:
    """A limit long enough to cross the world, and for the discount to make later rewards small."""
    mdp = world.mdp
    crossing, horizon = 4 * mdp.state_count if mdp.can_end else 0, 2 / (1 - mdp.gamma) if mdp.gamma < 1 else 100
    return {} if mdp.is_bandit else {"episode_limit": min(round(max(crossing, horizon)), MAX_STORED_STEPS)}


def _step_size(value: float) -> float:
    return min(rounded(value, digits=1), 1.0)


def rounded(value: float, digits: int = 2) -> float:
    """A short number, within the limits of a parameter."""
    return significant(min(max(value, -1e50), 1e50), digits)
