"""Playing a policy many times, to see its returns scatter around V."""

import numpy as np

from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.errors import InputError
from rlsim.mdp.sampling import sample_index, sample_outcome, sample_reward
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, random_streams

MAX_ROLLOUTS = 10_000_000

# Actions weighed per call of the kernel, between which Ctrl+C gets through.
_WORK_PER_CALL = 20_000_000

_PLAY = np.dtype([("episode", np.int64), ("step", np.int64), ("discount", float), ("cut", np.int64)])


def rollout_returns(
    mdp: MDP, policy: Floats, state: int | None, count: int, seed: int, max_steps: int
) -> tuple[Floats, int]:
    """The discounted returns of `count` episodes from a state, or from the start, and how many were cut short."""
    if not 1 <= count <= MAX_ROLLOUTS:
        raise InputError(f"the number of episodes to roll out should be from 1 to {MAX_ROLLOUTS:,}, not {count:,}.")
    if state is None:
        states = np.random.default_rng(seed).choice(mdp.state_count, count, p=mdp.start / mdp.start.sum())
    else:
        states = np.full(count, state)
    returns, play = np.zeros(count), np.array([(0, 0, 1, 0)], _PLAY)
    random = random_streams(seed, StreamPurpose.WORLD)[0]
    while play["episode"][0] < count:
        _play(mdp.table, float(mdp.gamma), policy, max_steps, random, play[0], states, returns)
    return returns, int(play["cut"][0])


@kernel
def _play(
    table: Table,
    gamma: float,
    policy: Floats,
    limit: int,
    random: RandomStream,
    play: Record,
    states: Ints,
    returns: Floats,
) -> None:
    work = 0
    while play.episode < len(returns) and work < _WORK_PER_CALL:
        state = states[play.episode]
        first, end = int(np.int64(table.first_pair[state])), int(np.int64(table.first_pair[state + 1]))
        terminated = first == end
        if not terminated:
            outcome = sample_outcome(table, sample_index(policy, first, end, random), random)
            returns[play.episode] += play.discount * sample_reward(table, outcome, random)
            states[play.episode], terminated = table.next_state[outcome], bool(table.ends[outcome])
        play.step += 1
        play.discount = play.discount * gamma if play.discount > 1e-280 else 0.0  # denormal numbers are slow
        work += 1 + end - first
        if terminated or play.step >= limit:
            play.cut += not terminated
            play.episode, play.step, play.discount = play.episode + 1, 0, 1.0
