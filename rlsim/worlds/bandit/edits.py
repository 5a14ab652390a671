"""Edits of a bandit and of its arms' rewards. Each returns a new one, or refuses with an `InputError`."""

from collections.abc import Callable

from rlsim.core.errors import InputError
from rlsim.core.tuples import spliced
from rlsim.worlds.bandit.model import BANDIT_STATE, MAX_ARMS, MIN_ARMS, Arm, ArmReward, Bandit, RandomMeanNormal
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, Reward, branches, rebalanced, reward_mean, reward_sd
from rlsim.worlds.unique_names import unused_name, validate_name


def add_arm(bandit: Bandit) -> Bandit:
    """With one more arm, like the last."""
    if len(bandit.arms) >= MAX_ARMS:
        raise InputError(f"a bandit has at most {MAX_ARMS} arms. Remove one first.")
    reward = bandit.arms[-1].reward if bandit.arms else Normal()
    return bandit.changed(arms=(*bandit.arms, Arm(name=unused_name([arm.name for arm in bandit.arms]), reward=reward)))


def remove_arm(bandit: Bandit, index: int) -> Bandit:
    if len(bandit.arms) <= MIN_ARMS:
        raise InputError(f"a bandit needs at least {MIN_ARMS} arms. Add another first.")
    return bandit.changed(arms=spliced(bandit.arms, index))


def rename_arm(bandit: Bandit, index: int, typed: str) -> Bandit:
    name = validate_name(typed, [arm.name for place, arm in enumerate(bandit.arms) if place != index], "arm")
    painted = bandit.policy.get(BANDIT_STATE) == bandit.arms[index].name
    arms = spliced(bandit.arms, index, bandit.arms[index].changed(name=name))
    return bandit.changed(arms=arms, policy={BANDIT_STATE: name} if painted else bandit.policy)


def set_reward(bandit: Bandit, index: int, reward: ArmReward) -> Bandit:
    return bandit.changed(arms=spliced(bandit.arms, index, bandit.arms[index].changed(reward=reward)))


def with_mean(reward: Reward, to: float) -> Reward:
    """The same distribution, shifted to another mean."""
    match reward:
        case Normal():
            return reward.changed(mean=to)
        case Bernoulli():
            return Bernoulli(p=min(max(to, 0), 1))
        case Discrete():
            shift = to - reward_mean(reward)
            return reward.changed(values=[round(value + shift, 10) for value in reward.values])
    return to


def with_value(reward: Discrete, index: int, value: float, probability: float) -> Discrete:
    """With one of its values, and that value's probability, changed."""
    values = spliced(reward.values, index, value)
    probabilities = rebalanced(reward.probabilities, index, probability if len(values) > 1 else 1.0)
    return reward.changed(values=values, probabilities=probabilities)


def _as_discrete(reward: Reward) -> Discrete:
    if isinstance(reward, Bernoulli | Discrete):
        probabilities, values, _ = zip(*branches(reward), strict=True)
        return Discrete(values=values, probabilities=probabilities)
    centre, sd = reward_mean(reward), reward_sd(reward) or 1.0
    return Discrete(values=(round(centre - sd, 10), round(centre + sd, 10)), probabilities=(0.5, 0.5))


# What an arm's reward can be turned into, keeping as much of it as the new kind allows.
CONVERSIONS: dict[type, Callable[[Reward], ArmReward]] = {
    Normal: lambda reward: Normal(mean=round(reward_mean(reward), 2), sd=round(reward_sd(reward), 2) or 1.0),
    Bernoulli: lambda reward: Bernoulli(p=round(reward_mean(reward), 2) if 0 < reward_mean(reward) < 1 else 0.5),
    Discrete: _as_discrete,
    float: lambda reward: round(float(reward_mean(reward)), 2),
    RandomMeanNormal: lambda reward: RandomMeanNormal(mean=Normal(), sd=round(reward_sd(reward), 2) or 1.0),
}
