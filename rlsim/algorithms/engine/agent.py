"""What a learner's rules read and write: its tables, the step just taken, and the record of its last update."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rlsim.algorithms.engine.allocator import record_dtype
from rlsim.core.arrays import Floats, Index, Ints, Record
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import RandomStream
from rlsim.numerics.schedules import scheduled

Extra = TypeVar("Extra")
NONE = -1

# One move of the agent: S, A, R, S′ and, for methods such as Sarsa, A′.
STEP = record_dtype(
    state=np.uint32,
    pair=np.uint32,
    reward=float,
    next_state=np.uint32,
    next_pair=np.int32,
    outcome=np.int32,
    terminated=bool,  # S′ is terminal, so its value is 0
    truncated=bool,  # a time limit stopped the episode here, so S′ still has a value
    choice_kind=np.int8,  # how A was chosen
    time=np.int64,  # within the episode, from 0
    episode=np.int64,
)
Step = Record  # one with the fields of STEP
GREEDY, EXPLORING, SAMPLED, UPPER_BOUND, GIVEN = range(5)

# The operands of the last update. The explanation shows these, and never computes the update again.
UPDATE = record_dtype(
    tick=np.int64,
    state=np.int64,  # NONE when the update left every table as it was
    pair=np.int64,
    next_value=float,
    target=float,
    alpha=float,
    old=float,
    new=float,
)

PROGRESS = record_dtype(
    ticks=np.int64,
    steps=np.int64,
    episodes=np.int64,
    cut=np.int64,  # episodes that were truncated
    episode=np.int64,  # the episode being learned from, which is the time of a schedule
    time=np.int64,  # of the next move, within its episode
    state=np.int64,  # where the next move starts; NONE before the first is drawn
    pair=np.int64,  # the next move's action if it is already chosen, else NONE
    choice_kind=np.int64,  # how that was chosen
    updates_due=np.int64,  # updates still to make before the next move
    typed=np.int64,  # rows of typed experience used
    first_valid_step=np.int64,  # steps before this one were made in a world with other states
    discount=float,  # γ^time
    observed=np.int64,  # observations of a continuous world that have been put in the ring
)


class AgentState(NamedTuple, Generic[Extra]):
    """Everything that a learner knows. A table that the algorithm does not learn is empty."""

    q: Floats  # per pair, as are the next two
    policy: Floats
    pair_visits: Ints
    values: Floats  # per state, as are the next two
    visits: Ints
    last_greedy: Ints  # the action that was best last time; a hint for speed, on which no result depends
    probabilities: Floats  # room for the probabilities of one state's actions
    behaviour: Floats  # per pair: the policy that acts while `policy` is evaluated off-policy, and otherwise empty
    observations: Floats  # [state, axis], for a learner that reads them; a continuous world's are a ring
    random: RandomStream
    settings: Record  # the algorithm's parameters, and gamma
    progress: Record
    last_update: Record
    extra: Extra  # what `Learner.allocate` made: a model, traces, a network


@rule
def step_size(agent: AgentState[Extra], visits: Ints, entry: Index) -> float:
    """Count one more update of a state or pair in `visits`, and return the α that the schedule gives it."""
    visits[entry] += 1
    return scheduled(agent.settings.alpha, agent.progress.episode, visits[entry])


@rule
def importance_ratio(agent: AgentState[Extra], pair: int) -> float:
    """ρ = π(A|S) / b(A|S), which is 1 on-policy. It is 0 for an action that was given, and that b never takes."""
    if len(agent.behaviour) == 0:
        return 1.0
    return float(agent.policy[pair] / agent.behaviour[pair]) if agent.behaviour[pair] > 0 else 0.0


@rule
def record_update(agent: AgentState[Extra], step: Step, old: float, new: float, alpha: float, target: float) -> None:
    """Keep the operands of an update of the step's state or pair, for the explanation and the check for divergence."""
    last = agent.last_update
    last.state, last.pair = step.state, step.pair
    last.old, last.new, last.alpha, last.target = old, new, alpha, target


@rule
def record_td_update(
    agent: AgentState[Extra], step: Step, old: float, new: float, alpha: float, target: float, next_value: float
) -> None:
    """Keep the operands of an update whose target includes an estimate of the next state's value."""
    record_update(agent, step, old, new, alpha, target)
    agent.last_update.next_value = next_value
