"""Short behaviours, as a row of outcomes padded with NONE, and by name as a judgement holds them."""

import numpy as np

from rlsim.algorithms.actions import pairs_of
from rlsim.algorithms.agent import NONE
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.sampling import draw_among, draw_outcome
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.compiling import kernel
from rlsim.numerics.streams import Stream
from rlsim.worlds.judgements import Clip


@kernel
def film(table: Table, policies: Floats, followed: Ints, starts: Ints, random: Stream, clips: Ints) -> None:
    """Fill each row of `clips`, from its start and by the policy that it follows."""
    for clip in range(len(clips)):
        state, ended = starts[clip], False
        for time in range(clips.shape[1]):
            clips[clip, time] = NONE
            if not ended:
                first, end = pairs_of(table, state)
                outcome = draw_outcome(table, draw_among(policies[followed[clip]], first, end, random), random)
                clips[clip, time], state, ended = outcome, np.int64(table.next_state[outcome]), table.ends[outcome]


def returns(clips: Ints, rewards: Floats, gamma: float) -> Floats:
    """Discounted, for rewards per outcome along their last axis. Nothing is earned after the end."""
    return np.asarray((rewards[..., clips] * (clips != NONE)) @ gamma ** np.arange(clips.shape[-1]))


def pairs_taken(mdp: MDP, outcomes: Ints) -> Ints:
    return np.searchsorted(mdp.table.first_outcome, outcomes, "right") - 1


def named_clip(mdp: MDP, outcomes: Ints) -> Clip:
    pairs = pairs_taken(mdp, outcomes)
    states = [mdp.state_of[pairs[0]], *mdp.table.next_state[outcomes]]
    return Clip(states=tuple(mdp.states[int(state)] for state in states), actions=tuple(map(mdp.action_name, pairs)))


def outcomes_of(mdp: MDP, clip: Clip) -> Ints:
    """An `InputError` if the world can no longer produce it."""
    states, outcomes = [mdp.state_named(name) for name in clip.states], []
    for state, action, arrival in zip(states, clip.actions, states[1:], strict=False):
        fitting = [
            each for each in mdp.outcomes(mdp.pair_named(state, action)) if mdp.table.next_state[each] == arrival
        ]
        if not fitting:
            raise InputError(f"{action} no longer leads from {mdp.states[state]} to {mdp.states[arrival]}.")
        outcomes.append(fitting[0])
    return np.array(outcomes)
