"""A run's options, which name states and actions, as arrays over one world's table."""

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError, error_location
from rlsim.mdp.table import MDP
from rlsim.runs.options import RunOptions


def initial_values(mdp: MDP, options: RunOptions, initial: float) -> Floats:
    """The starting state values. A terminal state's is always 0."""
    values = np.where(mdp.live, float(initial), 0.0)
    with error_location("starting table"):
        if options.q and not options.values:
            raise InputError("this algorithm keeps state values, but the table has action values. Give V, not Q.")
        for name, value in options.values.items():
            state = mdp.state_named(name) if value == 0 else _live_state(mdp, name)
            values[state] = value
    return values


def initial_q(mdp: MDP, options: RunOptions, initial: float) -> Floats:
    q = np.full(mdp.pair_count, float(initial)) if initial else np.zeros(mdp.pair_count)  # zeros take no memory
    with error_location("starting table"):
        if options.values and not options.q:
            raise InputError("this algorithm keeps action values, but the table has state values. Give Q, not V.")
        for name, actions in options.q.items():
            for action, value in actions.items():
                q[mdp.pair_named(mdp.state_named(name), action)] = value
    return q


def sweep_order(mdp: MDP, options: RunOptions) -> Ints:
    """The states that are not terminal: those that the options name, then the rest in the world's own order."""
    with error_location("sweep order"):
        first = [mdp.state_named(name) for name in options.order]
        if len(set(first)) < len(first):
            twice = next(name for place, name in enumerate(options.order) if first[place] in first[:place])
            raise InputError(f"{twice!r} is listed twice. A sweep takes each state once.")
    rest = mdp.live.copy()
    rest[first] = False
    return np.concatenate([[state for state in first if mdp.live[state]], np.flatnonzero(rest)]).astype(np.uint32)


def start_probabilities(mdp: MDP, options: RunOptions, anywhere: bool = False) -> Floats:
    if not options.starts:
        return mdp.live / mdp.live.sum() if anywhere else mdp.start
    with error_location("start states"):
        chosen = [_live_state(mdp, name) for name in options.starts]
    return np.bincount(chosen, minlength=mdp.state_count) / len(chosen)


def _live_state(mdp: MDP, name: str) -> int:
    state = mdp.state_named(name)
    if not mdp.live[state]:
        raise InputError(f"{name!r} is terminal: nothing happens there, and its value is 0.")
    return state
