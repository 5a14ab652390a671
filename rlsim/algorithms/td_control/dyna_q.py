"""Dyna-Q (Sutton, 1990; Sutton and Barto, section 8.2)."""

from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action, pairs_of
from rlsim.algorithms.engine.agent import STEP
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.td_control.q_learning import explain as explain_q_learning
from rlsim.algorithms.td_control.q_learning import update as q_learning_update
from rlsim.core.arrays import Flags, Ints, Record
from rlsim.core.model import Knob
from rlsim.numerics.random_streams import random_index

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each step of each episode:",
    "  Choose A, $exploration in Q(S, ·)",
    "  Take A; observe R and S′",
    "  Model(S, A) ← R, S′",
    "  Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]",
    "  Repeat $planning_steps times:",
    "    S, A ← a random pair already tried",
    "    R, S′ ← Model(S, A); update Q as above",
)


class Parameters(ExplorationParameters):
    planning_steps: Annotated[int, Knob("n", (0, 50), main=True)] = Field(
        default=5, ge=0, le=100_000, title="Planning steps", description="Updates from the model after each real one."
    )


class DynaModel(NamedTuple):
    latest: Record  # per pair: the step that it last gave
    tried: Flags  # per pair
    tried_pairs: Ints  # each state's tried pairs, listed from its first pair's place
    tried_counts: Ints  # per state
    seen_states: Ints
    status: Record  # how many states are `seen`, and whether the last update was `planned`


def allocate(allocator: Allocator, parameters: Parameters) -> DynaModel:
    pairs, states = allocator.mdp.pair_count, allocator.mdp.state_count
    return DynaModel(
        allocator.buffer(pairs, dtype=STEP),
        allocator.buffer(pairs, dtype=bool),
        allocator.buffer(pairs, dtype=np.uint32),
        allocator.buffer(states, dtype=np.uint32),
        allocator.buffer(states, dtype=np.uint32),
        allocator.record(seen=int, real_due=bool, planned=bool),
    )


@rule
def observe(table: Table, agent: AgentState[DynaModel], step: Step) -> int:
    model = agent.extra
    model.latest[step.pair] = step
    if not model.tried[step.pair]:
        if model.tried_counts[step.state] == 0:
            model.seen_states[model.status.seen] = step.state
            model.status.seen += 1
        model.tried[step.pair] = True
        model.tried_pairs[pairs_of(table, step.state)[0] + model.tried_counts[step.state]] = step.pair
        model.tried_counts[step.state] += 1
    model.status.real_due = True
    return 1 + int(agent.settings.planning_steps)


@rule
def update(table: Table, agent: AgentState[DynaModel], step: Step) -> None:
    model, pair = agent.extra, step.pair
    model.status.planned, model.status.real_due = not model.status.real_due, False
    if model.status.planned:
        state = model.seen_states[random_index(agent.random, model.status.seen)]
        pair = model.tried_pairs[pairs_of(table, state)[0] + random_index(agent.random, model.tried_counts[state])]
    q_learning_update(table, agent, model.latest[pair])


def explain(record: UpdateRecord) -> Explanation:
    model = record.agent.extra
    if not model.status.planned:
        return replace(explain_q_learning(record), line=5)
    recalled = replace(record, step=model.latest[record.update.pair].copy())
    recalled.step.truncated = False
    action, state = record.mdp.action_name(record.update.pair), record.name(record.update.state)
    sentence = f"Planning, without moving: the model says that in {state} the agent took {action}{recalled.result()}."
    return replace(explain_q_learning(recalled), sentence=sentence, line=8)


DYNA_Q = Learner(
    name="dyna-q",
    title="Dyna-Q",
    family="TD control",
    summary="Q-learning that learns a model of the world, and plans with that model between steps.",
    parameters=Parameters,
    defaults=default_parameters.dyna_q,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ max",
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    allocate=allocate,
)
