"""Dyna-Q (Sutton, 1990; Sutton and Barto, section 8.2)."""

from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import exploring_action, pairs_of
from rlsim.algorithms.engine.agent import STEP, AgentState
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.td_control.q_learning import explain as explain_q_learning
from rlsim.algorithms.td_control.q_learning import update as q_learning_update
from rlsim.core.arrays import Flags, Ints, Record
from rlsim.core.explanation import Explanation
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import random_index

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each step of each episode:",
    "  Pick A, exploring, from Q(S, ·)",
    "  Do A; see R and S′",
    "  Remember that S and A led to R and S′",
    "  Move Q(S, A) toward R + γ max Q(S′, ·)",
    "  For each planning step:",
    "    Recall a state, and an action tried in it",
    "    Make the same update from memory",
)


class Parameters(ExplorationParameters):
    planning_steps: Annotated[
        int,
        Field(ge=0, le=100_000, title="Planning steps", description="Updates made from memory after each real one."),
        Knob("n", (0, 50), main=True),
    ] = 5


class DynaModel(NamedTuple):
    latest: Record  # per pair: the step that it last gave
    tried: Flags  # per pair
    tried_pairs: Ints  # each state's tried pairs, listed from its first pair's place
    tried_counts: Ints  # per state
    seen_states: Ints
    now: Record  # how many states are `seen`, and whether the last update was `planned`


def allocate(blank: Allocator, parameters: Parameters) -> DynaModel:
    pairs, states = blank.mdp.pair_count, blank.mdp.state_count
    return DynaModel(
        blank.buffer(pairs, dtype=STEP),
        blank.buffer(pairs, dtype=bool),
        blank.buffer(pairs, dtype=np.uint32),
        blank.buffer(states, dtype=np.uint32),
        blank.buffer(states, dtype=np.uint32),
        blank.buffer(dtype=record_dtype(seen=int, real_due=bool, planned=bool)),
    )


@rule
def observe(table: Table, agent: AgentState[DynaModel], step: Record) -> int:
    model = agent.own
    model.latest[step.pair] = step
    if not model.tried[step.pair]:
        if model.tried_counts[step.state] == 0:
            model.seen_states[model.now.seen] = step.state
            model.now.seen += 1
        model.tried[step.pair] = True
        model.tried_pairs[pairs_of(table, step.state)[0] + model.tried_counts[step.state]] = step.pair
        model.tried_counts[step.state] += 1
    model.now.real_due = True
    return 1 + int(agent.settings.planning_steps)


@rule
def update(table: Table, agent: AgentState[DynaModel], step: Record) -> None:
    model, pair = agent.own, step.pair
    model.now.planned, model.now.real_due = not model.now.real_due, False
    if model.now.planned:
        state = model.seen_states[random_index(agent.random, model.now.seen)]
        pair = model.tried_pairs[pairs_of(table, state)[0] + random_index(agent.random, model.tried_counts[state])]
    q_learning_update(table, agent, model.latest[pair])


def explain(record: UpdateRecord) -> Explanation:
    model = record.agent.own
    if not model.now.planned:
        return replace(explain_q_learning(record), line=5)
    recalled = replace(record, step=model.latest[record.last.pair].copy())
    recalled.step.cut = False
    action, state = record.mdp.action_name(record.last.pair), record.name(record.last.state)
    sentence = f"Planning, without moving: the agent recalls that in {state} it did {action}{recalled.result()}."
    return replace(explain_q_learning(recalled), sentence=sentence, line=8)


DYNA_Q = Learner(
    name="dyna-q",
    title="Dyna-Q",
    family="TD control",
    summary="Q-learning that remembers where each action last led, and practises on that memory between steps.",
    parameters=Parameters,
    defaults=default_parameters.dyna_q,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    allocate=allocate,
)
