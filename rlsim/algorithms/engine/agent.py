"""What a learner's rules read and write, and the update that nearly all of them share."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rlsim.algorithms.engine.allocator import record_dtype
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import RandomStream
from rlsim.numerics.schedules import scheduled

Own = TypeVar("Own")
NONE = -1

# One move of the agent: S, A, R, S′ and, for methods that look ahead, A′.
STEP = record_dtype(
    state=np.uint32,
    pair=np.uint32,
    reward=float,
    next_state=np.uint32,
    next_pair=np.int32,
    outcome=np.int32,
    terminated=bool,  # S′ has no future
    cut=bool,  # the episode stops here, but S′ has a future all the same
    choice_kind=np.int8,  # how A was chosen
    time=np.int64,  # within the episode, from 0
    episode=np.int64,
)
GREEDY, EXPLORING, SAMPLED, UPPER_BOUND, GIVEN = range(5)

# The operands of the last update. The explanation shows these, and never computes the update again.
UPDATE = record_dtype(
    tick=np.int64,
    state=np.int64,  # NONE when the update left every table as it was
    pair=np.int64,
    source=np.int64,  # the pair whose value was `future`, if a single one was
    future=float,
    target=float,
    alpha=float,
    old=float,
    new=float,
)

LOOP_STATE = record_dtype(
    ticks=np.int64,
    steps=np.int64,
    episodes=np.int64,
    cut=np.int64,
    episode=np.int64,  # the one being learned from, which schedules go by
    time=np.int64,  # of the next move, within its episode
    state=np.int64,  # where the next move starts; NONE before the first is drawn
    pair=np.int64,  # the next move's action if it is already chosen, else NONE
    choice_kind=np.int64,  # how that was chosen
    due=np.int64,  # updates still to make before the next move
    typed=np.int64,  # rows of typed experience used
    forgotten=np.int64,  # steps before this one were made in a world with other states
    discount=float,  # γ^time
)


class AgentState(NamedTuple, Generic[Own]):
    """A table that an algorithm does not learn is empty."""

    q: Floats  # per pair, as are the next two
    policy: Floats
    pair_visits: Ints
    values: Floats  # per state, as are the next two
    visits: Ints
    last_greedy: Ints  # which of its actions was best when last looked at; only a guess, so no result depends on it
    probabilities: Floats  # room for the probabilities of one state's actions
    random: RandomStream
    settings: Record  # the algorithm's parameters, and gamma
    now: Record
    last: Record
    own: Own  # whatever else the algorithm remembers


@rule
def move_q_toward(agent: AgentState[Own], state: int, pair: int, target: float) -> None:
    """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]"""
    agent.q[pair] = toward(agent, state, pair, agent.q[pair], target, step_size(agent, agent.pair_visits, pair))


@rule
def move_value_toward(agent: AgentState[Own], state: int, target: float) -> None:
    """V(S) ← V(S) + α [target − V(S)]"""
    agent.values[state] = toward(agent, state, NONE, agent.values[state], target, step_size(agent, agent.visits, state))


@rule
def step_size(agent: AgentState[Own], visits: Ints, entry: int) -> float:
    """Count one more update of an entry, and give the α for it."""
    visits[entry] += 1
    return scheduled(agent.settings.alpha, agent.now.episode, visits[entry])


@rule
def toward(agent: AgentState[Own], state: int, pair: int, old: float, target: float, alpha: float) -> float:
    """An estimate moved part of the way to its target."""
    new = old + alpha * (target - old)
    last = agent.last
    last.state, last.pair, last.target, last.alpha, last.old, last.new = state, pair, target, alpha, old, new
    return new


@rule
def td_target(agent: AgentState[Own], reward: float, future: float, source: int = NONE) -> float:
    """R + γ · future"""
    agent.last.future, agent.last.source = future, source
    return reward + float(agent.settings.gamma) * future
