"""Policies: as one probability per pair, and by name, as files hold them."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.mdp.table import MDP

NamedPolicy = Mapping[str, str | Mapping[str, float]]

# How far from 1 typed probabilities may sum: three of 0.333333 pass.
SUM_TOLERANCE = 1e-5


def uniform_policy(mdp: MDP) -> Floats:
    return np.asarray(1 / mdp.action_counts[mdp.state_of])


def greedy_actions(mdp: MDP, q: Floats, tolerance: float = 0.0) -> Flags:
    """Per pair: whether it ties for its state's highest value, to within `tolerance` · max(1, |value|)."""
    top = mdp.per_state(np.maximum, q)
    if tolerance:
        top -= tolerance * np.maximum(1, np.abs(top), where=np.isfinite(top), out=np.ones_like(top))
    return np.asarray(q >= np.repeat(top, mdp.action_counts, axis=-1))


def first_action_policy(mdp: MDP, chosen: Flags) -> Floats:
    """The policy that takes each state's first chosen action."""
    pairs = np.flatnonzero(chosen)
    policy = np.zeros(mdp.pair_count)
    policy[pairs[np.diff(mdp.state_of[pairs], prepend=-1) > 0]] = 1
    return policy


def policy_from_names(mdp: MDP, named: NamedPolicy) -> Floats:
    """The probabilities of a policy that is given by name. Only states with at most one action may be left out."""
    policy, given = painted_policy(mdp, named, strict=True)
    if not given.all():
        missing = np.flatnonzero(~given)
        others = f" or for {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InputError(f"the policy has no action for state {mdp.states[missing[0]]!r}{others}. Add one for each.")
    return policy


def painted_policy(mdp: MDP, named: NamedPolicy, strict: bool = False) -> tuple[Floats, Flags]:
    """A policy that is uniform where nothing is given, and per state whether it is fully decided.

    Unless `strict`, it ignores what was painted before an edit took the state or the action away.
    """
    policy, given = uniform_policy(mdp), mdp.action_counts <= 1
    for name, choice in named.items():
        with nullcontext() if strict else suppress(InputError):
            _assign(mdp, policy, state := mdp.state_named(name), choice)
            given[state] = True
    return policy, given


def named_choice(mdp: MDP, policy: Floats, state: int) -> str | dict[str, float]:
    """What the policy does in one state: an action, or actions with their probabilities."""
    probabilities = {mdp.action_name(pair): float(policy[pair]) for pair in mdp.pairs(state) if policy[pair] > 0}
    return next(iter(probabilities)) if len(probabilities) == 1 else probabilities


def named_policy(mdp: MDP, policy: Floats) -> dict[str, str | dict[str, float]]:
    """What the policy does in each state that has actions."""
    return {mdp.states[state]: named_choice(mdp, policy, state) for state in np.flatnonzero(mdp.live).tolist()}


def _assign(mdp: MDP, policy: Floats, state: int, choice: str | Mapping[str, float]) -> None:
    probabilities = {choice: 1.0} if isinstance(choice, str) else choice
    pairs = [mdp.pair_named(state, action) for action in probabilities]
    total = sum(probabilities.values())
    if not abs(total - 1) <= SUM_TOLERANCE or min(probabilities.values()) < 0:
        listed = ", ".join(f"{action} {p:g}" for action, p in probabilities.items())
        raise InputError(f"state {mdp.states[state]!r}: probabilities must be at least 0 and sum to 1, not: {listed}.")
    policy[mdp.pairs(state)] = 0
    policy[pairs] = [p / total for p in probabilities.values()]
