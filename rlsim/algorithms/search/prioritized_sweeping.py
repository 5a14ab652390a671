"""Prioritized sweeping (Moore and Atkeson, 1993; Peng and Williams, 1993; Sutton and Barto, section 8.4)."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import NONE, step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.search import defaults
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
from rlsim.algorithms.search.priority_queue import PriorityQueue, allocate_queue, pop, push, rebuild
from rlsim.core.arrays import Ints, Record
from rlsim.core.model import Knob
from rlsim.numerics.jit import at, rarely

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each step of each episode:",
    "  Choose A, $exploration in Q(S, ·)",
    "  Take A; observe R and S′",
    "  Model(S, A) ← R, S′",
    "  P ← |R + γ max_{a} Q(S′, a) − Q(S, A)|",
    "  If P > θ, queue S, A with priority P",
    "  Up to $planning_steps times, while there is a queue:",
    "    S, A ← its first; R, S′ ← Model(S, A)",
    "    Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]",
    "    Queue each pair that leads to S, if its P > θ",
)


class Parameters(ExplorationParameters):
    planning_steps: Annotated[int, Knob("n", (1, 50), main=True)] = Field(
        default=5, ge=1, le=100_000, title="Planning steps", description="The most updates after each real step."
    )
    theta: Annotated[float, Knob("θ", (1e-8, 1), log=True)] = Field(
        default=1e-4, ge=0, title="Threshold", description="A pair joins the queue only if its error is above this."
    )


class SweepingState(NamedTuple):
    model: LearnedModel
    queue: PriorityQueue
    state_of: Ints  # per pair
    # The pairs that the model says lead to a state, as a linked list. A link is a pair plus 1, and 0 ends the list.
    first_predecessor: Ints  # per state
    next_predecessor: Ints  # per pair
    queued_at: Ints  # per pair: the tick at which its priority last rose
    status: Record  # whether the lists are `linked`, the tick of the last move, and the last update's `priority`


def allocate(allocator: Allocator, parameters: Parameters) -> SweepingState:
    mdp = allocator.mdp
    return SweepingState(
        allocate_model(allocator),
        allocate_queue(allocator),
        allocator.given(mdp.state_of[None]),
        allocator.buffer(mdp.state_count, dtype=np.int32),
        allocator.buffer(mdp.pair_count, dtype=np.int32),
        allocator.buffer(mdp.pair_count, dtype=np.int64),
        allocator.record(linked=bool, moved_at=int, priority=float),
    )


@rule
def observe(table: Table, agent: AgentState[SweepingState], step: Step) -> int:
    sweeping = agent.extra
    if rarely(not sweeping.status.linked):  # an edit that renumbers the states empties the lists and the heap
        _link_model(sweeping)
    before = _successor(sweeping.model, step.pair)
    remember(agent, sweeping.model, step)
    _relink(sweeping, step.pair, before)
    sweeping.status.moved_at = agent.progress.ticks + 1
    _queue_if_wrong(table, agent, np.int64(step.pair), sweeping.status.moved_at)
    return int(agent.settings.planning_steps) if sweeping.queue.status.length > 0 else 0


@rule
def update(table: Table, agent: AgentState[SweepingState], step: Step) -> None:
    q, sweeping = agent.q, agent.extra
    pair, sweeping.status.priority = pop(sweeping.queue)
    state, alpha = sweeping.state_of[pair], step_size(agent, agent.pair_visits, pair)
    next_value = predicted_value(table, agent, sweeping.model, pair)
    old, target = q[pair], sweeping.model.reward[pair] + agent.settings.gamma * next_value
    q[pair] += alpha * (target - old)
    record_planned(agent, state, pair, old, alpha, target, next_value)

    link = sweeping.first_predecessor[state]
    while link > 0:
        _queue_if_wrong(table, agent, link - 1, agent.progress.ticks)
        link = sweeping.next_predecessor[at(link - 1)]
    if sweeping.queue.status.length == 0:
        agent.progress.updates_due = 0


@rule
def _queue_if_wrong(table: Table, agent: AgentState[SweepingState], pair: int, tick: int) -> None:
    model, settings = agent.extra.model, agent.settings
    priority = abs(model.reward[pair] + settings.gamma * predicted_value(table, agent, model, pair) - agent.q[pair])
    if priority > settings.theta and push(agent.extra.queue, pair, priority):
        agent.extra.queued_at[pair] = tick


@rule
def _successor(model: LearnedModel, pair: int) -> int:
    """The state whose value the pair's depends on, if there is one."""
    return NONE if model.last_tried[pair] == 0 or model.terminated[pair] else int(model.next_state[pair])


@rule
def _relink(sweeping: SweepingState, pair: int, before: int) -> None:
    """Move a pair from the list of the state that it led to `before` to that of the state that it leads to now."""
    firsts, nexts, now = sweeping.first_predecessor, sweeping.next_predecessor, _successor(sweeping.model, pair)
    if now == before:
        return
    if before != NONE:
        link = firsts[before]
        if link == pair + 1:
            firsts[before] = nexts[pair]
        else:
            while nexts[link - 1] != pair + 1:
                link = nexts[link - 1]
            nexts[link - 1] = nexts[pair]
    if now != NONE:
        nexts[pair], firsts[now] = firsts[now], pair + 1


@rule
def _link_model(sweeping: SweepingState) -> None:
    for pair in range(len(sweeping.state_of)):
        _relink(sweeping, pair, NONE)
    rebuild(sweeping.queue)
    sweeping.status.linked = True


def explain(record: UpdateRecord) -> Explanation:
    sweeping, model, tick = record.agent.extra, record.agent.extra.model, record.update.tick
    sentence = f"First in the queue: the model says {prediction(record, model)}."
    if sweeping.status.moved_at == tick:
        sentence = f"{record.move()} {sentence}"
    queued = [pair for pair in _predecessors(sweeping, record.update.state) if sweeping.queued_at[pair] == tick]
    equation = record.moved("Q(S, A)", "$reward + $gamma * $next_value", predicted_terms(record, model))
    sources, marked = predicted_sources(record, model), tuple(map(record.entry, queued))
    return record.explanation(sentence, 9, equation, sources=sources, marked=marked)


def _predecessors(sweeping: SweepingState, state: int) -> Iterator[int]:
    link = sweeping.first_predecessor[state]
    while link > 0:
        yield int(link - 1)
        link = sweeping.next_predecessor[link - 1]


PRIORITIZED_SWEEPING = Learner(
    name="prioritized-sweeping",
    title="Prioritized sweeping",
    family="Planning and search",
    summary="Plans with a learned model, working backward from the values that have just changed.",
    parameters=Parameters,
    defaults=defaults.prioritized_sweeping,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ max",
    run="rlsim.runs.search.runs:QueueRun",
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=6,
    allocate=allocate,
)
