"""Short behaviours, as a row of outcomes padded with NONE, and by name as a judgement holds them."""

import numpy as np

from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.agent import NONE
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.sampling import sample_index, sample_outcome
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import RandomStream
from rlsim.worlds.judgements import Segment


@kernel
def sample_segments(
    table: Table, policies: Floats, followed: Ints, starts: Ints, random: RandomStream, clips: Ints
) -> None:
    """Fill each row of `clips`, from its start and by the policy that it follows."""
    for clip in range(len(clips)):
        state, terminated = starts[clip], False
        for time in range(clips.shape[1]):
            clips[clip, time] = NONE
            if not terminated:
                first, end = pairs_of(table, state)
                outcome = sample_outcome(table, sample_index(policies[followed[clip]], first, end, random), random)
                clips[clip, time], state, terminated = outcome, np.int64(table.next_state[outcome]), table.ends[outcome]


def segment_returns(clips: Ints, rewards: Floats, gamma: float) -> Floats:
    """Discounted, for rewards per outcome along their last axis. Nothing is earned after the end."""
    return np.asarray((rewards[..., clips] * (clips != NONE)) @ gamma ** np.arange(clips.shape[-1]))


def pairs_taken(mdp: MDP, outcomes: Ints) -> Ints:
    return np.searchsorted(mdp.table.first_outcome, outcomes, "right") - 1


def named_segment(mdp: MDP, outcomes: Ints) -> Segment:
    pairs = pairs_taken(mdp, outcomes)
    states = [mdp.state_of[pairs[0]], *mdp.table.next_state[outcomes]]
    return Segment(states=tuple(mdp.states[int(state)] for state in states), actions=tuple(map(mdp.action_name, pairs)))


def outcomes_of(mdp: MDP, clip: Segment) -> Ints:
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
