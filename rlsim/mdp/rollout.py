"""Playing a policy many times, to see its returns scatter around V."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints, Record
from rlsim.core.errors import InputError
from rlsim.mdp.sampling import sample_index, sample_outcome, sample_reward
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, random_streams

MAX_ROLLOUTS = 10_000_000

# Actions weighed per call of the kernel, between which Ctrl+C gets through.
_WORK_PER_CALL = 20_000_000

_PLAY = np.dtype([("episode", np.int64), ("step", np.int64), ("steps", np.int64), ("discount", float)])

MOVE = np.dtype([("pair", np.int64), ("reward", float), ("next_state", np.int64), ("terminated", bool)], align=True)


class Episodes(NamedTuple):
    """What some episodes came to. Each array has an entry per episode."""

    returns: Floats  # plain sums of the rewards
    discounted_returns: Floats
    lengths: Ints
    truncated: Flags

    @staticmethod
    def empty(count: int) -> "Episodes":
        if not 1 <= count <= MAX_ROLLOUTS:
            raise InputError(f"the number of episodes to roll out should be from 1 to {MAX_ROLLOUTS:,}, not {count:,}.")
        return Episodes(np.zeros(count), np.zeros(count), np.zeros(count, np.int64), np.zeros(count, bool))


@dataclass(frozen=True, eq=False)
class TableRollout:
    """Episodes of a policy, from a state or from the start. Playing them again gives the same steps."""

    mdp: MDP
    policies: Floats  # a row for each step of an episode; the last row serves for all later steps
    state: int | None
    count: int
    seed: int
    max_steps: int

    def play(self, moves: Record = None) -> Episodes:
        """`moves`, an array of `MOVE` with room for every step, is filled with them in order."""
        mdp, episodes = self.mdp, Episodes.empty(self.count)
        if self.state is None:
            states = np.random.default_rng(self.seed).choice(mdp.state_count, self.count, p=mdp.start / mdp.start.sum())
        else:
            states = np.full(self.count, self.state)
        play, random = np.array([(0, 0, 0, 1)], _PLAY), random_streams(self.seed, StreamPurpose.WORLD)[0]
        rules = mdp.table, float(mdp.gamma), np.require(self.policies, float, ["C", "W"]), self.max_steps
        while play["episode"][0] < self.count:
            _play(*rules, random, play[0], states, episodes, np.zeros(0, MOVE) if moves is None else moves)
        return episodes


def rollout_returns(
    mdp: MDP, policy: Floats, state: int | None, count: int, seed: int, max_steps: int
) -> tuple[Floats, int]:
    """The discounted returns of `count` episodes from a state, or from the start, and how many were cut short."""
    episodes = TableRollout(mdp, np.atleast_2d(policy), state, count, seed, max_steps).play()
    return episodes.discounted_returns, int(episodes.truncated.sum())


@kernel
def _play(
    table: Table,
    gamma: float,
    policies: Floats,
    limit: int,
    random: RandomStream,
    play: Record,
    states: Ints,
    episodes: Episodes,
    moves: Record,
) -> None:
    work = 0
    while play.episode < len(states) and work < _WORK_PER_CALL:
        episode, state = play.episode, states[play.episode]
        first, end = int(np.int64(table.first_pair[state])), int(np.int64(table.first_pair[state + 1]))
        terminated = first == end
        if not terminated:
            pair = sample_index(policies[min(play.step, len(policies) - 1)], first, end, random)
            outcome = sample_outcome(table, pair, random)
            reward = sample_reward(table, outcome, random)
            episodes.returns[episode] += reward
            episodes.discounted_returns[episode] += play.discount * reward
            states[episode], terminated = table.next_state[outcome], bool(table.ends[outcome])
            if play.steps < len(moves):
                move = moves[play.steps]
                move.pair, move.reward, move.next_state, move.terminated = pair, reward, states[episode], terminated
            play.step, play.steps = play.step + 1, play.steps + 1
        play.discount = play.discount * gamma if play.discount > 1e-280 else 0.0  # denormal numbers are slow
        work += 1 + end - first
        if terminated or play.step >= limit:
            episodes.lengths[episode], episodes.truncated[episode] = play.step, not terminated
            play.episode, play.step, play.discount = episode + 1, 0, 1.0
