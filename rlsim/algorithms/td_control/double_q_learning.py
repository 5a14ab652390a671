"""Double Q-learning (van Hasselt, 2010; Sutton and Barto, section 6.7)."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import argmax, exploring_action, pairs_of
from rlsim.algorithms.engine.agent import NONE, AgentState, step_size, td_target, toward
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import random_index

PSEUDOCODE = (
    "Set two tables, Q₁ and Q₂, to their initial value",
    "For each episode:",
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Pick A, exploring, from their mean",
    "    Do A; see R and S′",
    "    Toss a coin for the table to update",
    "    It picks the best A′; the other values it",
    "    S ← S′",
)


class Parameters(ExplorationParameters):
    pass


class DoubleQTables(NamedTuple):
    q: Floats  # [pair, table]
    visits: Ints
    coin: Record


def allocate(blank: Allocator, parameters: Parameters) -> DoubleQTables:
    return DoubleQTables(
        blank.per_pair(blank.initial_q[:, None], each=(2,)),
        blank.per_pair(dtype=np.int64, each=(2,)),
        blank.buffer(dtype=record_dtype(side=int)),
    )


@rule
def update(table: Table, agent: AgentState[DoubleQTables], step: Record) -> None:
    own, pair = agent.own, step.pair
    own.coin.side = side = random_index(agent.random, 2)
    learning, judging = own.q[:, side], own.q[:, 1 - side]
    first, end = pairs_of(table, step.next_state)
    best = NONE if step.terminated else argmax(learning, first, end, agent.random)
    target = td_target(agent, step.reward, 0.0 if step.terminated else judging[best], best)
    alpha = step_size(agent, own.visits[:, side], pair)
    learning[pair] = toward(agent, step.state, pair, learning[pair], target, alpha)
    agent.q[pair] = (learning[pair] + judging[pair]) / 2
    agent.pair_visits[pair] += 1


def explain(record: UpdateRecord) -> Explanation:
    side = int(record.agent.own.coin.side)
    learning, judging = f"Q_{side + 1}", f"Q_{2 - side}"
    equation = record.one_step(f"{learning}(S, A)", rf"{judging}(S', \arg\max_a {learning}(S', a))")
    other = record.agent.own.q[record.last.pair, 1 - side]
    return record.explanation(
        f"{record.move()} The coin picks Q{'₁₂'[side]}.",
        7,
        equation,
        before=float(record.last.old + other) / 2,
        note="The canvas shows the mean of the two tables.",
    )


DOUBLE_Q_LEARNING = Learner(
    name="double-q-learning",
    title="Double Q-learning",
    family="TD control",
    summary="One table picks the next action and another values it, so lucky estimates are not favoured.",
    parameters=Parameters,
    defaults=default_parameters.double_q_learning,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=5,
    allocate=allocate,
)
