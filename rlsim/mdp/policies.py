"""Policies: as one probability per pair, and by name, as files hold them."""

from collections.abc import Mapping
from itertools import compress, pairwise
from typing import NoReturn
from weakref import WeakKeyDictionary

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.table import MDP

NamedPolicy = Mapping[str, str | Mapping[str, float]]

# How far from 1 typed probabilities may sum: three of 0.333333 pass.
SUM_TOLERANCE = 1e-5

_painted = WeakKeyDictionary[MDP, tuple[NamedPolicy, tuple[Floats, Flags]]]()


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


def policy_from_names(mdp: MDP, named: NamedPolicy, partial: bool = False) -> Floats:
    """The probabilities of a policy that is given by name.

    Only states with at most one action may be left out, unless it is `partial`. It is then uniform in the others.
    """
    policy, given, usable = _read_names(mdp, named)
    if not usable.all():
        _refuse(mdp, *list(named.items())[usable.argmin()])
    if not (partial or given.all()):
        missing = np.flatnonzero(~given)
        others = f" or for {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InputError(f"the policy has no action for state {mdp.states[missing[0]]!r}{others}. Add one for each.")
    return policy


def painted_policy(mdp: MDP, named: NamedPolicy) -> tuple[Floats, Flags]:
    """A world's own policy, which is uniform where nothing is given, and per state whether it is fully decided.

    It ignores what was painted before an edit took the state or the action away. Every frame of the window asks for
    it, so a table's latest answer is kept: never write to it, or to `named`.
    """
    latest = _painted.get(mdp)
    if latest is None or latest[0] is not named:
        latest = _painted[mdp] = named, _read_names(mdp, named)[:2]
    return latest[1]


def named_choice(mdp: MDP, policy: Floats, state: int) -> str | dict[str, float]:
    """What the policy does in one state: an action, or actions with their probabilities."""
    pairs = [pair for pair in mdp.pairs(state) if policy[pair] > 0]
    return _choice(list(map(mdp.action_name, pairs)), policy[pairs].tolist())


def named_policy(mdp: MDP, policy: Floats, states: Flags | None = None) -> dict[str, str | dict[str, float]]:
    """What the policy does in each of these states, or else in each that has actions."""
    states, pairs = mdp.live if states is None else states, np.flatnonzero(policy > 0)
    actions, probabilities = np.array(mdp.action_names, object)[mdp.action[pairs]].tolist(), policy[pairs].tolist()
    edges = pairwise(np.searchsorted(pairs, mdp.table.first_pair).tolist())
    spans = compress(zip(mdp.states, edges, strict=True), states.tolist())
    return {name: _choice(actions[first:end], probabilities[first:end]) for name, (first, end) in spans}


def _choice(actions: list[str], probabilities: list[float]) -> str | dict[str, float]:
    return actions[0] if len(actions) == 1 else dict(zip(actions, probabilities, strict=True))


def _read_names(mdp: MDP, named: NamedPolicy) -> tuple[Floats, Flags, Flags]:
    """The policy, per state whether it is decided, and per entry of `named` whether it could be used."""
    choices = list(named.values())
    counts = [1 if isinstance(choice, str) else len(choice) for choice in choices]
    names = [name for choice in choices for name in ((choice,) if isinstance(choice, str) else choice)]
    numbers = [p for choice in choices for p in ((1.0,) if isinstance(choice, str) else choice.values())]
    states, probabilities = mdp.states.find_all(list(named)), np.array(numbers, float)
    entry = np.repeat(np.arange(len(choices)), np.array(counts, np.intp))  # per action that is named
    pairs = _find_pairs(mdp, states[entry], names)

    totals = np.bincount(entry, probabilities, len(choices))
    usable = np.abs(totals - 1) <= SUM_TOLERANCE
    usable[entry[(pairs < 0) | (probabilities < 0)]] = False
    decided, used = np.zeros(mdp.state_count, bool), usable[entry]
    decided[states[usable]] = True
    policy = uniform_policy(mdp) * ~decided[mdp.state_of]
    policy[pairs[used]] = probabilities[used] / totals[entry[used]]
    return policy, decided | (mdp.action_counts <= 1), usable


def _find_pairs(mdp: MDP, states: Ints, names: list[str]) -> Ints:
    """The pair of each state and action's name, or −1 where there is none."""
    number_of = {name: number for number, name in enumerate(mdp.action_names)}
    actions = np.array([number_of.get(name, -1) for name in names], np.intp)
    pairs, looking = np.full(len(states), -1), np.flatnonzero(states >= 0)
    offset = 0
    while len(looking := looking[(pairs[looking] < 0) & (offset < mdp.action_counts[states[looking]])]):
        tried = mdp.table.first_pair[states[looking]].astype(np.intp) + offset
        pairs[looking] = np.where(mdp.action[tried] == actions[looking], tried, -1)
        offset += 1
    return pairs


def _refuse(mdp: MDP, name: str, choice: str | Mapping[str, float]) -> NoReturn:
    """Say what is wrong with an entry: its state, else one of its actions, else its probabilities."""
    state, probabilities = mdp.state_named(name), {choice: 1.0} if isinstance(choice, str) else choice
    for action in probabilities:
        mdp.pair_named(state, action)
    listed = ", ".join(f"{action} {p:g}" for action, p in probabilities.items())
    raise InputError(f"state {name!r}: probabilities must be at least 0 and sum to 1, not: {listed}.")
