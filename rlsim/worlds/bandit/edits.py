"""Edits of a bandit and of its arms' rewards. Each returns a new one, or refuses with an `InputError`."""

from collections.abc import Callable

from rlsim.core.errors import InputError
from rlsim.core.splicing import spliced
from rlsim.worlds.bandit.model import FEWEST_ARMS, MOST_ARMS, STATE, Arm, ArmReward, Bandit, DrawnNormal
from rlsim.worlds.naming import new_name, unused_name
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, Reward, branches, deviation, mean, rebalanced


def add_arm(bandit: Bandit) -> Bandit:
    """With one more arm, like the last."""
    if len(bandit.arms) >= MOST_ARMS:
        raise InputError(f"a bandit has at most {MOST_ARMS} arms. Remove one first.")
    reward = bandit.arms[-1].reward if bandit.arms else Normal()
    return bandit.changed(arms=(*bandit.arms, Arm(name=unused_name([arm.name for arm in bandit.arms]), reward=reward)))


def remove_arm(bandit: Bandit, index: int) -> Bandit:
    if len(bandit.arms) <= FEWEST_ARMS:
        raise InputError(f"a bandit needs at least {FEWEST_ARMS} arms. Add another first.")
    return bandit.changed(arms=spliced(bandit.arms, index))


def rename_arm(bandit: Bandit, index: int, typed: str) -> Bandit:
    name = new_name(typed, [arm.name for place, arm in enumerate(bandit.arms) if place != index], "arm")
    painted = bandit.policy.get(STATE) == bandit.arms[index].name
    return _with_arm(bandit, index, name=name).changed(policy={STATE: name} if painted else bandit.policy)


def set_reward(bandit: Bandit, index: int, reward: ArmReward) -> Bandit:
    return _with_arm(bandit, index, reward=reward)


def _with_arm(bandit: Bandit, index: int, **changes: object) -> Bandit:
    return bandit.changed(arms=spliced(bandit.arms, index, bandit.arms[index].changed(**changes)))


def with_mean(reward: Reward, to: float) -> Reward:
    """The same shape of reward, moved."""
    match reward:
        case Normal():
            return reward.changed(mean=to)
        case Bernoulli():
            return Bernoulli(p=min(max(to, 0), 1))
        case Discrete():
            shift = to - mean(reward)
            return reward.changed(values=[round(value + shift, 10) for value in reward.values])
    return to


def with_value(reward: Discrete, index: int, value: float, chance: float) -> Discrete:
    """With one of its values, and that value's probability, changed."""
    values = spliced(reward.values, index, value)
    chances = rebalanced(reward.probabilities, index, chance if len(values) > 1 else 1.0)
    return reward.changed(values=values, probabilities=chances)


def _as_discrete(reward: Reward) -> Discrete:
    if isinstance(reward, Bernoulli | Discrete):
        chances, values, _ = zip(*branches(reward), strict=True)
        return Discrete(values=values, probabilities=chances)
    centre, spread = mean(reward), deviation(reward) or 1.0
    return Discrete(values=(round(centre - spread, 10), round(centre + spread, 10)), probabilities=(0.5, 0.5))


# What an arm's reward can be turned into, keeping as much of it as the new kind allows.
CONVERSIONS: dict[type, Callable[[Reward], ArmReward]] = {
    Normal: lambda reward: Normal(mean=round(mean(reward), 2), sd=round(deviation(reward), 2) or 1.0),
    Bernoulli: lambda reward: Bernoulli(p=round(mean(reward), 2) if 0 < mean(reward) < 1 else 0.5),
    Discrete: _as_discrete,
    float: lambda reward: round(float(mean(reward)), 2),
    DrawnNormal: lambda reward: DrawnNormal(mean=Normal(), sd=round(deviation(reward), 2) or 1.0),
}
