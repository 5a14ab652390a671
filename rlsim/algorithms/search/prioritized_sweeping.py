"""Prioritized sweeping (Moore and Atkeson, 1993; Peng and Williams, 1993; Sutton and Barto, section 8.4)."""

from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.search import defaults
from rlsim.algorithms.search.counted_model import (
    CountedModel,
    allocate_counted_model,
    count_step,
    expectation,
    link_all,
    linked_pair,
    predecessors,
)
from rlsim.algorithms.search.learned_model import (
    predicted_sources,
    predicted_terms,
    prediction,
    record_planned,
)
from rlsim.algorithms.search.priority_queue import PriorityQueue, allocate_queue, pop, push, rebuild
from rlsim.core.arrays import Ints, Record
from rlsim.core.model import Knob
from rlsim.numerics.jit import rarely

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each step of each episode:",
    "  Choose A, $exploration in Q(S, ·)",
    "  Take A; observe R and S′",
    lambda settings: "  Model(S, A) ← R, S′" if settings.outcomes == 1 else "  Count R, S′ in Model(S, A)",
    "  P ← |R + γ max_{a} Q(S′, a) − Q(S, A)|",
    "  If P > θ, queue S, A with priority P",
    "  Up to $planning_steps times, while there is a queue:",
    lambda settings: (
        "    S, A ← its first; " + ("R, S′ ← Model(S, A)" if settings.outcomes == 1 else "average over R, S′")
    ),
    "    Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]",
    "    Queue pairs into S with P > θ",
)


class Parameters(ExplorationParameters):
    planning_steps: Annotated[int, Knob("n", (1, 50), main=True)] = Field(
        default=5, ge=1, le=100_000, title="Planning steps", description="The most updates after each real step."
    )
    theta: Annotated[float, Knob("θ", (1e-8, 1), log=True)] = Field(
        default=1e-4, ge=0, title="Threshold", description="A pair joins the queue only if its error is above this."
    )
    outcomes: Annotated[int, Knob("", (1, 16))] = Field(
        default=1,
        ge=1,
        le=defaults.MAX_OUTCOMES,
        title="Outcomes kept",
        description="With 1, the model keeps each action's latest outcome. With more, it counts them.",
    )


class SweepingState(NamedTuple):
    model: CountedModel
    queue: PriorityQueue
    state_of: Ints  # per pair
    queued_at: Ints  # per pair: the tick at which its priority last rose
    status: Record  # whether the model is `linked`, the tick of the last move, and more operands of the last update


def allocate(allocator: Allocator, parameters: Parameters) -> SweepingState:
    return SweepingState(
        allocate_counted_model(allocator, parameters.outcomes),
        allocate_queue(allocator),
        allocator.given(allocator.mdp.state_of[None]),
        allocator.buffer(allocator.mdp.pair_count, dtype=np.int64),
        allocator.record(linked=bool, moved_at=int, priority=float, reward=float),
    )


@rule
def observe(table: Table, agent: AgentState[SweepingState], step: Step) -> int:
    model, queue, status = agent.extra.model, agent.extra.queue, agent.extra.status
    if rarely(not status.linked):  # an edit that renumbers the states empties the model's lists and the heap
        link_all(model)
        rebuild(queue)
        status.linked = True
    count_step(agent, model, step)
    status.moved_at = agent.progress.ticks + 1
    _queue_if_wrong(table, agent, int(np.int64(step.pair)), status.moved_at)
    return int(agent.settings.planning_steps) if queue.status.length > 0 else 0


@rule
def update(table: Table, agent: AgentState[SweepingState], step: Step) -> None:
    q, model, queue, status = agent.q, agent.extra.model, agent.extra.queue, agent.extra.status
    pair, status.priority = pop(queue)
    state, alpha = agent.extra.state_of[pair], step_size(agent, agent.pair_visits, pair)
    status.reward, next_value = expectation(table, agent, model, pair)
    old, target = q[pair], status.reward + agent.settings.gamma * next_value
    q[pair] += alpha * (target - old)
    record_planned(agent, state, pair, old, alpha, target, next_value)

    link = model.first_link[state]
    while link > 0:
        _queue_if_wrong(table, agent, linked_pair(model, link), agent.progress.ticks)
        link = model.next_link[link]
    if queue.status.length == 0:
        agent.progress.updates_due = 0


@rule
def _queue_if_wrong(table: Table, agent: AgentState[SweepingState], pair: int, tick: int) -> None:
    reward, next_value = expectation(table, agent, agent.extra.model, pair)
    priority = abs(reward + agent.settings.gamma * next_value - agent.q[pair])
    if priority > agent.settings.theta and push(agent.extra.queue, pair, priority):
        agent.extra.queued_at[pair] = tick


def explain(record: UpdateRecord) -> Explanation:
    sweeping, model, last = record.agent.extra, record.agent.extra.model, record.update
    entries = [(last.pair, int(place)) for place in np.flatnonzero(model.counts[last.pair])]
    terms = predicted_terms(record, sweeping.status.reward)
    if len(entries) == 1:
        sentence = f"First in the queue: the model says {prediction(record, model.outcomes, entries[0])}."
    else:
        tries = f"{len(entries)} outcomes in {model.counts[last.pair].sum():,} tries"
        sentence = f"First in the queue is {record.name(last.state, last.pair)}. The model takes the mean of {tries}."
        terms |= {
            key: replace(terms[key], symbol=rf"\mathbb{{E}}[{terms[key].symbol}]") for key in ("reward", "next_value")
        }
    queued = (pair for pair in predecessors(model, last.state) if sweeping.queued_at[pair] == last.tick)
    return record.explanation(
        f"{record.move()} {sentence}" if sweeping.status.moved_at == last.tick else sentence,
        9,
        record.moved("Q(S, A)", "$reward + $gamma * $next_value", terms),
        sources=tuple(each for entry in entries for each in predicted_sources(record, model.outcomes, entry)),
        marked=tuple(map(record.entry, queued)),
    )


PRIORITIZED_SWEEPING = Learner(
    name="prioritized-sweeping",
    title="Prioritized sweeping",
    family="Planning and search",
    summary="Plans with a learned model, working backward from the values that have just changed.",
    parameters=Parameters,
    defaults=defaults.prioritized_sweeping,
    pseudocode=PSEUDOCODE,
    backup=lambda settings: "action:S,A state:R,S′ max" if settings.outcomes == 1 else "action:S,A states:R,S′ max",
    run="rlsim.runs.search.runs:QueueRun",
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=6,
    allocate=allocate,
)
