"""Rewards as a person types and reads them: `3`, `N(0, 1)`, `Bernoulli(0.3)` or `0 (80%), 4 (20%)`."""

import re
from collections.abc import Callable
from typing import Any

from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.model import FrozenModel
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, Reward

REWARD_FORMS = "3, N(0, 1), Bernoulli(0.3) or 0 (80%), 4 (20%)"

_LONGEST = 50_000
_MAX_DESCRIBED = 4
_NUMBER = r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)"
_OUTCOME = rf"{_NUMBER}\({_NUMBER}(%?)\)"


class _RewardField(FrozenModel):
    reward: Reward


def parse_reward(text: str) -> Reward:
    """The reward that was typed, or an `InputError`."""
    plain = re.sub(r"\s*([(),;%])\s*", r"\1", " ".join(text[:_LONGEST].lower().replace("−", "-").split()))
    data = _data(plain)
    if data is None:
        raise InputError(f"{text[:40]!r} is not a reward. Type one like {REWARD_FORMS}.")
    return _RewardField.checked({"reward": data}).reward


def reward_text(reward: Reward) -> str:
    """What to type for this reward."""
    return ", ".join(_parts(reward, lambda value, _: f"{value:.12g}"))


def reward_label(reward: Reward) -> str:
    """A short form for labels, such as "+3". A discrete reward shows only its first few values."""
    parts = _parts(reward, format_number)
    sign = "+" if isinstance(reward, int | float) and reward > 0 else ""
    return sign + ", ".join([*parts[:_MAX_DESCRIBED], "…"] if len(parts) > _MAX_DESCRIBED else parts)


def _parts(reward: Reward, write: Callable[[float, int], str]) -> list[str]:
    """`write` is told how many decimals are worth reading."""
    match reward:
        case Normal():
            return [f"N({write(reward.mean, 3)}, {write(reward.sd, 3)})"]
        case Bernoulli():
            return [f"Bernoulli({write(reward.p, 3)})"]
        case Discrete(values=values, probabilities=probabilities):
            return [f"{write(value, 3)} ({write(100 * p, 1)}%)" for value, p in zip(values, probabilities, strict=True)]
    return [write(reward, 3)]


def _data(plain: str) -> Any:
    if re.fullmatch(_NUMBER, plain):
        return float(plain)
    if found := re.fullmatch(rf"(?:n|normal)\({_NUMBER}[,;]{_NUMBER}\)", plain):
        return {"distribution": "normal", "mean": float(found[1]), "sd": float(found[2])}
    if found := re.fullmatch(rf"(?:b|bernoulli)\({_NUMBER}\)", plain):
        return {"distribution": "bernoulli", "p": float(found[1])}
    if re.fullmatch(rf"(?:{_OUTCOME}[,;]?)+", plain):
        listed = re.findall(_OUTCOME, plain)
        values = [float(value) for value, _, _ in listed]
        probabilities = [float(p) / (100 if percent else 1) for _, p, percent in listed]
        return {"distribution": "discrete", "values": values, "probabilities": probabilities}
    return None
