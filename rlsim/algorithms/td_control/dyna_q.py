"""Dyna-Q, and with κ above 0 Dyna-Q+ (Sutton, 1990; Sutton and Barto, sections 8.2 and 8.3)."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action, pairs_of
from rlsim.algorithms.engine.agent import step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.search.learned_model import (
    LearnedModel,
    allocate_model,
    predicted_sources,
    predicted_terms,
    predicted_value,
    prediction,
    record_planned,
    remember,
)
from rlsim.core.arrays import Ints, Record
from rlsim.core.explanation import Term
from rlsim.core.model import Knob
from rlsim.core.phrases import count_phrase
from rlsim.numerics.jit import rarely
from rlsim.numerics.random_streams import random_index

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each step of each episode:",
    "  Choose A, $exploration in Q(S, ·)",
    "  Take A; observe R and S′",
    "  Model(S, A) ← R, S′",
    "  Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]",
    "  Repeat $planning_steps times:",
    lambda settings: (
        "    S, A ← a state seen, and any action" if settings.kappa else "    S, A ← a random pair already tried"
    ),
    lambda settings: "    R, S′ ← Model(S, A), or 0, S if untried" if settings.kappa else "",
    lambda settings: "    τ ← the steps since A was tried in S" if settings.kappa else "",
    lambda settings: (
        "    Update Q as above, with R + κ√τ for R" if settings.kappa else "    R, S′ ← Model(S, A); update Q as above"
    ),
)


class Parameters(ExplorationParameters):
    planning_steps: Annotated[int, Knob("n", (0, 50), main=True)] = Field(
        default=5, ge=0, le=100_000, title="Planning steps", description="Updates from the model after each real one."
    )
    kappa: Annotated[float, Knob("κ", (0, 0.01))] = Field(
        default=0.0,
        ge=0,
        le=1e6,
        title="Bonus",
        description="Above 0 this is Dyna-Q+, which plans as if an action untried for τ steps paid κ√τ more.",
    )


class DynaState(NamedTuple):
    model: LearnedModel
    tried_pairs: Ints  # each state's tried pairs, listed from its first pair's place
    tried_counts: Ints  # per state
    seen_states: Ints
    status: Record  # how many states are `seen`, and whether the last update was `planned`


def allocate(allocator: Allocator, parameters: Parameters) -> DynaState:
    pairs, states = allocator.mdp.pair_count, allocator.mdp.state_count
    return DynaState(
        allocate_model(allocator),
        allocator.buffer(pairs, dtype=np.uint32),
        allocator.buffer(states, dtype=np.uint32),
        allocator.buffer(states, dtype=np.uint32),
        allocator.record(seen=int, real_due=bool, planned=bool),
    )


@rule
def observe(table: Table, agent: AgentState[DynaState], step: Step) -> int:
    dyna = agent.extra
    if rarely(dyna.status.seen == 0):  # an edit that renumbers the states empties the lists, and leaves the model
        _list_model(table, dyna)
    if dyna.model.last_tried[step.pair] == 0:
        _list_as_tried(table, dyna, step.state, step.pair)
    remember(agent, dyna.model, step.pair, step)
    dyna.status.real_due = True
    return 1 + int(agent.settings.planning_steps)


@rule
def update(table: Table, agent: AgentState[DynaState], step: Step) -> None:
    q, model, status, settings = agent.q, agent.extra.model, agent.extra.status, agent.settings
    status.planned, status.real_due = not status.real_due, False
    state, pair = _random_pair(table, agent) if status.planned else (np.int64(step.state), np.int64(step.pair))
    alpha = step_size(agent, agent.pair_visits, pair)
    tau = agent.progress.steps - model.last_tried[pair]  # 0 for the real step, which so gets no bonus
    next_value = predicted_value(table, agent, model, pair)
    old, target = q[pair], model.reward[pair] + settings.kappa * math.sqrt(tau) + settings.gamma * next_value
    q[pair] += alpha * (target - old)
    record_planned(agent, state, pair, old, alpha, target, next_value)


@rule
def _random_pair(table: Table, agent: AgentState[DynaState]) -> tuple[np.int64, np.int64]:
    """A state that was seen, and an action tried there. Dyna-Q+ also plans with those that were not tried."""
    dyna = agent.extra
    state = np.int64(dyna.seen_states[random_index(agent.random, dyna.status.seen)])
    first, end = pairs_of(table, int(state))
    if agent.settings.kappa > 0:
        return state, np.int64(first + random_index(agent.random, end - first))
    return state, np.int64(dyna.tried_pairs[first + random_index(agent.random, dyna.tried_counts[state])])


@rule
def _list_as_tried(table: Table, dyna: DynaState, state: int, pair: int) -> None:
    first, end = pairs_of(table, state)
    if dyna.tried_counts[state] == 0:
        dyna.seen_states[dyna.status.seen] = state
        dyna.status.seen += 1
        for other in range(first, end):
            if dyna.model.last_tried[other] == 0:  # until it is tried, an action is taken to stay put and pay 0
                dyna.model.next_state[other] = state
    dyna.tried_pairs[first + dyna.tried_counts[state]] = pair
    dyna.tried_counts[state] += 1


@rule
def _list_model(table: Table, dyna: DynaState) -> None:
    for state in range(len(dyna.tried_counts)):
        first, end = pairs_of(table, state)
        for pair in range(first, end):
            if dyna.model.last_tried[pair] != 0:
                _list_as_tried(table, dyna, state, pair)


def explain(record: UpdateRecord) -> Explanation:
    agent, model, pair = record.agent, record.agent.extra.model, record.update.pair
    target, terms = "$reward + $gamma * $next_value", predicted_terms(record, model.reward[pair])
    sentence, line = record.move(), 5
    if agent.extra.status.planned:
        sentence, line = f"Planning, without moving: the model says {prediction(record, model, pair)}.", 10
    if agent.extra.status.planned and agent.settings.kappa:
        tried = int(model.last_tried[pair])
        tau = int(agent.progress.steps) - tried
        sentence += f" It was last tried {count_phrase(tau, 'step')} ago." if tried else " It has never been tried."
        target = "$reward + $kappa * sqrt{$tau} + $gamma * $next_value"
        terms |= {"kappa": Term(r"\kappa", agent.settings.kappa), "tau": Term(r"\tau", tau)}
    equation = record.moved("Q(S, A)", target, terms)
    return record.explanation(sentence, line, equation, sources=predicted_sources(record, model, pair))


DYNA_Q = Learner(
    name="dyna-q",
    title="Dyna-Q",
    family="Planning and search",
    summary="Q-learning that learns a model of the world, and plans with it between steps. With κ it is Dyna-Q+.",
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
