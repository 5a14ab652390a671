"""Double Q-learning (van Hasselt, 2010; Sutton and Barto, section 6.7)."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import argmax, exploring_action, pairs_of
from rlsim.algorithms.engine.agent import NONE, record_td_update, step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.random_streams import random_index

PSEUDOCODE = (
    "Q_{1}(s, a), Q_{2}(s, a) ← $initial",
    "For each episode:",
    "  S ← a start state",
    "  Until S is terminal:",
    "    Choose A, $exploration in (Q_{1} + Q_{2}) / 2",
    "    Take A; observe R and S′",
    "    i, j ← 1, 2 or 2, 1, at random",
    "    A* ← argmax_{a} Q_{i}(S′, a)",
    "    Q_{i}(S, A) ← Q_{i}(S, A) + α [R + γ Q_{j}(S′, A*) − Q_{i}(S, A)]",
    "    S ← S′",
)


class DoubleQTables(NamedTuple):
    q: Floats  # [pair, table]
    visits: Ints
    choice: Record  # the `side` of the coin, which picks the table to update, and its `best` next pair


def allocate(allocator: Allocator, parameters: ExplorationParameters) -> DoubleQTables:
    return DoubleQTables(
        allocator.per_pair("double-q", 2, fill=allocator.initial_q[:, None]),
        allocator.per_pair("double-visits", 2, dtype=np.int64),
        allocator.record(side=int, best=int),
    )


@rule
def update(table: Table, agent: AgentState[DoubleQTables], step: Step) -> None:
    tables, pair, gamma = agent.extra, step.pair, agent.settings.gamma
    tables.choice.side = side = random_index(agent.random, 2)
    q, other_q = tables.q[:, side], tables.q[:, 1 - side]
    alpha = step_size(agent, tables.visits[:, side], pair)
    first, end = pairs_of(table, step.next_state)
    tables.choice.best = best = NONE if step.terminated else argmax(q, first, end, agent.random)
    next_value = 0.0 if step.terminated else other_q[best]
    old, target = q[pair], step.reward + gamma * next_value
    q[pair] += alpha * (target - old)
    record_td_update(agent, step, old, q[pair], alpha, target, next_value)
    agent.q[pair] = (q[pair] + other_q[pair]) / 2
    agent.pair_visits[pair] += 1


def explain(record: UpdateRecord) -> Explanation:
    side, best = int(record.agent.extra.choice.side), record.agent.extra.choice.best
    learning, judging = f"Q_{side + 1}", f"Q_{2 - side}"
    equation = record.one_step(f"{learning}(S, A)", rf"{judging}(S', \arg\max_a {learning}(S', a))")
    other = record.agent.extra.q[record.update.pair, 1 - side]
    return record.explanation(
        f"{record.move()} The coin picks Q{'₁₂'[side]}.",
        8,
        equation,
        sources=() if best == NONE else (record.entry(best),),
        before=float(record.update.old + other) / 2,
        note="The canvas shows the mean of the two tables.",
    )


DOUBLE_Q_LEARNING = Learner(
    name="double-q-learning",
    title="Double Q-learning",
    family="TD control",
    summary="One table picks the next action and another values it, so lucky estimates are not favoured.",
    parameters=ExplorationParameters,
    defaults=default_parameters.double_q_learning,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ max:A*",
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=5,
    allocate=allocate,
)
