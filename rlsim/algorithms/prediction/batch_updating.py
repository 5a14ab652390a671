"""Batch updating, for TD(0) and for Monte Carlo (Sutton and Barto, section 6.3).

After each episode, all the experience so far is presented again and again, until V stops changing. A pass adds up the
errors of all of a state's samples, and then changes V once. Monte Carlo ends at the mean returns. TD(0) ends at the
values of the maximum-likelihood model, whatever α is.

Samples that lead to the same next state are kept as a count and a sum, so a pass takes no longer as the batch grows.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_returns import StoredEpisode, allocate_episode, store_step, visit_at
from rlsim.core.algorithm import Algorithm
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Equation, TableEntry, Term, TermRole, TextTable, format_number
from rlsim.core.model import Knob
from rlsim.core.phrases import count_phrase
from rlsim.numerics.jit import at
from rlsim.numerics.schedules import scheduled
from rlsim.worlds.continuous.simulator import Dynamics

TOLERANCE = 1e-9  # of a state's mean error, as a share of its value if that is over 1
MAX_PASSES = 100_000  # after one episode
_SPARE_SLOTS = 2**14  # typed experience may hold steps that the world could not make
_ROWS_LISTED = 40

Updating = Annotated[
    Literal["online", "batch"],
    Field(title="Updates", description="Learn from each sample once, or replay all of them until the values settle."),
    Knob(),
]


def batch_pseudocode(kept: str, error: str) -> tuple[str, ...]:
    return (
        "V(s) ← $initial for all s",
        "For each episode:",
        "  Generate a trajectory with π",
        f"  Add the {kept} to the batch",
        "  Until V stops changing:",
        f"    Δ(s) ← Σ [{error}] over n samples",
        "    V(s) ← V(s) + min(α, 1/n) Δ(s) for all s",
    )


class Batch(NamedTuple):
    next_states: Ints  # [state, slot], as are the next two; NONE where nothing follows, as after a whole return
    counts: Ints
    totals: Floats  # the sum of the samples' rewards, or of their returns
    before: Floats  # per state: V before the last pass
    changes: Floats  # per state: what the last pass added
    status: Record  # the `passes` since the last episode, whether V is `settled`, and the samples `left_out`
    episode: StoredEpisode  # for Monte Carlo


def _allocate(allocator: Allocator, slots: int, episode: StoredEpisode) -> Batch:
    states = allocator.mdp.state_count
    return Batch(
        allocator.numbered("batch-next-states", states, slots, dtype=np.int32),
        allocator.numbered("batch-counts", states, slots, dtype=np.int64),
        allocator.numbered("batch-totals", states, slots),
        allocator.buffer(states),
        allocator.buffer(states),
        allocator.record(passes=int, settled=bool, left_out=int),
        episode,
    )


def allocate_transitions(allocator: Allocator, parameters: Any) -> Batch:
    table, states = allocator.mdp.table, allocator.mdp.state_count
    outcomes = int(np.diff(table.first_outcome[table.first_pair]).max())
    slots = min(states + 1, max(outcomes, _SPARE_SLOTS // states))
    return _allocate(allocator, slots, allocate_episode(allocator, 0))


def allocate_returns(allocator: Allocator, parameters: Any) -> Batch:
    return _allocate(allocator, 1, allocate_episode(allocator, allocator.mdp.state_count))


@rule
def add_step(table: Table, agent: AgentState[Batch], step: Step) -> int:
    _add_sample(agent.extra, step.state, step.reward, NONE if step.terminated else int(np.int64(step.next_state)))
    return _passes_due(agent.extra, step)


@rule
def add_returns(table: Table, agent: AgentState[Batch], step: Step) -> int:
    batch = agent.extra
    for time in range(store_step(batch.episode, step, step.state, agent.progress.steps) - 1, -1, -1):
        visit = visit_at(batch.episode, time, step)
        visit.g = visit.reward + agent.settings.gamma * visit.next_g
        if agent.settings.visits.every or visit.first:
            _add_sample(batch, visit.state, visit.g, NONE)
    return _passes_due(batch, step)


@rule
def _add_sample(batch: Batch, state: int, reward: float, next_state: int) -> None:
    for slot in range(batch.counts.shape[1]):
        if batch.counts[state, slot] == 0 or batch.next_states[state, slot] == next_state:
            batch.next_states[state, slot] = next_state
            batch.counts[state, slot] += 1
            batch.totals[state, slot] += reward
            return
    batch.status.left_out += 1


@rule
def _passes_due(batch: Batch, step: Step) -> int:
    if not (step.terminated or step.truncated):
        return 0
    batch.status.passes = 0
    return MAX_PASSES


@rule
def update(table: Table, agent: AgentState[Batch], step: Step) -> None:
    """One pass over the batch. A step size above 1/n would overshoot the mean of n targets, so it is cut to that."""
    batch, v, last = agent.extra, agent.values, agent.last_update
    last.state, largest, settled = NONE, -1.0, True
    for state in range(len(v)):
        n, target = _mean_target(batch, v, agent.settings.gamma, state)
        batch.changes[state] = 0.0
        if n > 0:
            alpha = min(scheduled(agent.settings.alpha, agent.progress.episode, n), 1 / n)
            agent.visits[state], batch.changes[state] = n, alpha * n * (target - v[state])
            settled &= alpha == 0 or abs(target - v[state]) <= TOLERANCE * max(1.0, abs(v[state]))
            if abs(batch.changes[state]) > largest:
                largest = abs(batch.changes[state])
                last.state, last.old, last.alpha, last.target = state, v[state], alpha, target
    for state in range(len(v)):
        batch.before[state] = v[state]
        v[state] += batch.changes[state]
    last.new = v[last.state]
    batch.status.passes, batch.status.settled = batch.status.passes + 1, settled
    if settled:
        agent.progress.updates_due = 0


@rule
def _mean_target(batch: Batch, v: Floats, gamma: float, state: int) -> tuple[int, float]:
    """How many samples a state has, and the mean of their R + γ V(S′), or of their returns."""
    n, total = 0, 0.0
    for slot in range(batch.counts.shape[1]):
        count, next_state = batch.counts[state, slot], batch.next_states[state, slot]
        if count == 0:
            break
        next_value = v[at(next_state)] if 0 <= next_state < len(v) else 0.0
        n, total = n + count, total + batch.totals[state, slot] + count * gamma * next_value
    return n, total / max(n, 1)


def explain(record: UpdateRecord) -> Explanation:
    batch, last, state = record.agent.extra, record.update, int(record.update.state)
    if state == NONE:
        return Explanation("The edit has emptied the batch, so a new one begins.", 3)
    is_td, count = len(batch.episode.visits) == 0, int(record.agent.visits[state])
    terms = {
        "old": Term("V(s)", last.old, TermRole.UPDATED),
        "alpha": Term(r"\alpha", last.alpha),
        "count": Term("n", count),
        "target": Term(r"\overline{R + \gamma V(S')}" if is_td else r"\bar{G}", last.target, TermRole.SOURCE),
        "errors": Term(r"\Delta(s)", count * (last.target - last.old)),
    }
    outcome = "The values have settled." if batch.status.settled else f"{record.name(state)} changes most."
    next_states = batch.next_states[state][batch.counts[state] > 0][:_ROWS_LISTED].tolist()
    return record.explanation(
        f"Pass {batch.status.passes:,} over the batch, after {count_phrase(int(record.step.episode) + 1, 'episode')}. "
        f"{outcome} The batch has {count_phrase(count, 'step' if is_td else 'return')} from {record.name(state)}.",
        6,
        Equation(Term("V(s)", last.new, TermRole.UPDATED), "$old + $alpha * $errors", terms),
        working=(Equation(terms["errors"], "$count * [$target - $old]", terms, assigns=False),),
        sources=tuple(TableEntry(each) for each in next_states if each != NONE),
        listing=_steps_listing(record, state, next_states) if is_td else None,
    )


def _steps_listing(record: UpdateRecord, state: int, next_states: list[int]) -> TextTable:
    batch = record.agent.extra
    rows = tuple(
        (
            "the end" if next_state == NONE else record.name(next_state),
            f"{count:,}",
            format_number(total / count),
            format_number(0 if next_state == NONE else batch.before[next_state]),
        )
        for next_state, count, total in zip(next_states, batch.counts[state], batch.totals[state], strict=False)
    )
    return TextTable(("S′", "steps", "mean R", "V(S′)"), rows)


def caveat(agent: AgentState[Batch]) -> str:
    status = agent.extra.status
    if status.left_out:
        return f"The batch had no room for {count_phrase(int(status.left_out), 'step')}, so the values leave them out."
    if status.passes == MAX_PASSES and not status.settled:
        return f"The values had not settled after {MAX_PASSES:,} passes. Raise α, or lower γ if episodes do not end."
    return ""


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchCapable(Learner):
    """A prediction method that `updating=batch` gives other rules."""

    forms: dict[str, "BatchCapable"]  # by `updating`; the two share it

    def with_settings(self, parameters: Any) -> Algorithm:
        return self.forms[parameters.updating]

    def defaults_beside(self, given: dict[str, Any], defaults: dict[str, Any], world: Dynamics) -> dict[str, Any]:
        """Every α gives a batch the same values, and 1/n gets there soonest."""
        return defaults | {"alpha": "average"} if given.get("updating") == "batch" else defaults

    def __reduce__(self) -> tuple[Any, ...]:
        online = self.forms["online"]
        return super().__reduce__() if self is online else (_in_batches, (online,))


def _in_batches(online: BatchCapable) -> BatchCapable:
    return online.forms["batch"]


def with_batch_form(online: Learner, **differences: Any) -> BatchCapable:
    """The learner, with a second form that updates in batches and has these `differences` too."""
    forms: dict[str, BatchCapable] = {}
    forms["online"] = online.recast(BatchCapable, forms=forms)
    batch = replace(forms["online"], update=update, explain=explain, caveat=caveat, move_line=2, traces=None)
    forms["batch"] = replace(batch, **differences)
    return forms["online"]
