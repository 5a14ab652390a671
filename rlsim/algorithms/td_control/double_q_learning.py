"""Double Q-learning (van Hasselt, 2010; Sutton and Barto, section 6.7)."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import argmax, explore, pairs_of
from rlsim.algorithms.agent import NONE, Agent, step_size, td_target, toward
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.memory import Blank, record
from rlsim.algorithms.parameters import Exploring
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule
from rlsim.numerics.streams import below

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


class Parameters(Exploring):
    pass


class TwoTables(NamedTuple):
    q: Floats  # [pair, table]
    visits: Ints
    coin: Record


def remember(blank: Blank, parameters: Parameters) -> TwoTables:
    return TwoTables(
        blank.per_pair(blank.initial_q[:, None], each=(2,)),
        blank.per_pair(dtype=np.int64, each=(2,)),
        blank.buffer(dtype=record(side=int)),
    )


@rule
def update(table: Table, agent: Agent[TwoTables], step: Record) -> None:
    own, pair = agent.own, step.pair
    own.coin.side = side = below(agent.random, 2)
    learning, judging = own.q[:, side], own.q[:, 1 - side]
    first, end = pairs_of(table, step.next_state)
    best = NONE if step.ended else argmax(learning, first, end, agent.random)
    target = td_target(agent, step.reward, 0.0 if step.ended else judging[best], best)
    alpha = step_size(agent, own.visits[:, side], pair)
    learning[pair] = toward(agent, step.state, pair, learning[pair], target, alpha)
    agent.q[pair] = (learning[pair] + judging[pair]) / 2
    agent.pair_visits[pair] += 1


def explain(facts: Facts) -> Explanation:
    side = int(facts.agent.own.coin.side)
    learning, judging = f"Q_{side + 1}", f"Q_{2 - side}"
    equation = facts.one_step(f"{learning}(S, A)", rf"{judging}(S', \arg\max_a {learning}(S', a))")
    other = facts.agent.own.q[facts.last.pair, 1 - side]
    return facts.explanation(
        f"{facts.move()} The coin picks Q{'₁₂'[side]}.",
        7,
        equation,
        before=float(facts.last.old + other) / 2,
        note="The canvas shows the mean of the two tables.",
    )


DOUBLE_Q_LEARNING = Learner(
    name="double-q-learning",
    title="Double Q-learning",
    family="TD control",
    summary="One table picks the next action and another values it, so lucky estimates are not favoured.",
    parameters=Parameters,
    defaults=defaults.double_q_learning,
    pseudocode=PSEUDOCODE,
    act=explore,
    update=update,
    explain=explain,
    move_line=5,
    remember=remember,
)
