"""Trajectory segments, as rows of outcomes padded with NONE, and by name as a judgement stores them."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.agent import NONE
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.sampling import sample_index, sample_outcome
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import RandomStream
from rlsim.worlds.judgements import Judgement, Segment


class PreferenceQuery(NamedTuple):
    """Two segments to judge."""

    outcomes: tuple[Ints, Ints]
    clips: tuple[Segment, Segment]

    @staticmethod
    def of(mdp: MDP, left: Ints, right: Ints) -> "PreferenceQuery":
        return PreferenceQuery((left, right), (named_segment(mdp, left), named_segment(mdp, right)))

    def judged(self, **hands: int) -> Judgement:
        return Judgement.checked({"left": self.clips[0], "right": self.clips[1], **hands})


@kernel
def sample_segments(
    table: Table, policies: Floats, followed: Ints, starts: Ints, random: RandomStream, segments: Ints
) -> None:
    """Fill each row of `segments` by following its policy from its start state."""
    for segment in range(len(segments)):
        state, terminated = starts[segment], False
        for time in range(segments.shape[1]):
            segments[segment, time] = NONE
            if not terminated:
                first, end = pairs_of(table, state)
                outcome = sample_outcome(table, sample_index(policies[followed[segment]], first, end, random), random)
                segments[segment, time], state, terminated = (
                    outcome,
                    np.int64(table.next_state[outcome]),
                    table.ends[outcome],
                )


def segment_returns(segments: Ints, rewards: Floats, gamma: float) -> Floats:
    """The discounted returns. The last axis of `rewards` is by outcome. Nothing is earned after the episode ends."""
    return np.asarray((rewards[..., segments] * (segments != NONE)) @ gamma ** np.arange(segments.shape[-1]))


def pairs_taken(mdp: MDP, outcomes: Ints) -> Ints:
    return np.searchsorted(mdp.table.first_outcome, outcomes, "right") - 1


def named_segment(mdp: MDP, outcomes: Ints) -> Segment:
    pairs = pairs_taken(mdp, outcomes)
    states = [mdp.state_of[pairs[0]], *mdp.table.next_state[outcomes]]
    return Segment(states=tuple(mdp.states[int(state)] for state in states), actions=tuple(map(mdp.action_name, pairs)))


def outcomes_of(mdp: MDP, segment: Segment) -> Ints:
    """The segment's outcomes. Raises `InputError` if the world can no longer produce it."""
    states, outcomes = [mdp.state_named(name) for name in segment.states], []
    for state, action, arrival in zip(states, segment.actions, states[1:], strict=False):
        fitting = [
            each for each in mdp.outcomes(mdp.pair_named(state, action)) if mdp.table.next_state[each] == arrival
        ]
        if not fitting:
            raise InputError(f"{action} no longer leads from {mdp.states[state]} to {mdp.states[arrival]}.")
        outcomes.append(fitting[0])
    return np.array(outcomes)
