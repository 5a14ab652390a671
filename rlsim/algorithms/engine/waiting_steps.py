"""Waiting for n rewards before a step is learned from, as every n-step method does."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from rlsim.algorithms.engine.agent import STEP, AgentState, Step
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Explanation, TableEntry, Term, TermRole
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, rule
from rlsim.numerics.nested_arrays import put_record

MAX_STEPS = 512
_MAX_SPELT_OUT = 6

Steps = Annotated[
    int, Field(ge=1, le=MAX_STEPS, title="Steps", description="How many real rewards come before the estimate.")
]
StepCount = Annotated[Steps, Knob("n", (1, 32), main=True)]


class WaitingSteps(NamedTuple):
    steps: Record  # a ring, by time within the episode
    learned: Record  # `until`: the time of the first step not yet learned from


def allocate_steps(allocator: Allocator, *unused: Any) -> WaitingSteps:
    return WaitingSteps(allocator.buffer(MAX_STEPS, dtype=STEP), allocator.record(until=int))


@rule
def step_at(waiting: WaitingSteps, time: int) -> Step:
    return waiting.steps[at(time & (MAX_STEPS - 1))]


@rule
def add_step(waiting: WaitingSteps, step: Step, n: int) -> int:
    """Keep a step, and return how many updates are due: one after n steps, and all the rest at an episode's end."""
    put_record(waiting.steps, at(step.time & (MAX_STEPS - 1)), step)
    if step.time == 0:
        waiting.learned.until = 0
    count: int = step.time + 1 - waiting.learned.until
    return count if step.terminated or step.truncated else max(0, count + 1 - n)


@rule
def wait_for_n_steps(table: Table, agent: AgentState[WaitingSteps], step: Step) -> int:
    return add_step(agent.extra, step, agent.settings.n)


@rule
def take_oldest(waiting: WaitingSteps) -> Step:
    """The step that has waited longest, which is now learned from."""
    waiting.learned.until += 1
    return step_at(waiting, waiting.learned.until - 1)


def steps_used(waiting: WaitingSteps, latest: Step) -> list[Step]:
    """The steps whose rewards the last update used, beginning with the one that it learned from."""
    return [waiting.steps[time % MAX_STEPS] for time in range(waiting.learned.until - 1, latest.time + 1)]


def discounted_sum(names: Sequence[str]) -> str:
    """The template of an equation for first + γ second + γ² third + …, over the terms with these names."""
    discounts = ["", "$gamma * ", *(f"$gamma^{k} * " for k in range(2, len(names)))]
    return " + ".join(f"{discount}${name}" for discount, name in zip(discounts, names, strict=False))


def taught_sentence(record: UpdateRecord, count: int) -> str:
    """The latest move, and the estimate that it has completed the return of."""
    waited = f"The last {count} rewards now teach" if count > 1 else "Its one reward now teaches"
    table = "V" if record.updated.pair is None else "Q"
    return f"{record.move()} {waited} {table}({record.name(record.updated.state, record.updated.pair)})."


def explain_n_steps(record: UpdateRecord, line: int) -> Explanation:
    """Explain an update of V or Q toward the n-step return."""
    used, by_pair = steps_used(record.agent.extra, record.step), record.updated.pair is not None
    target = Term("G", record.update.target, TermRole.SOURCE)
    terms = {f"r{k}": Term(rf"R_{{\tau+{k + 1}}}", each.reward) for k, each in enumerate(used)}
    terms["next_value"] = Term("Q(S', A')" if by_pair else "V(S')", record.update.next_value, TermRole.SOURCE)
    total = Equation(target, discounted_sum(list(terms)), terms | {"gamma": record.gamma}, assigns=False)
    return record.explanation(
        taught_sentence(record, len(used)),
        line,
        record.moved(r"Q(S_\tau, A_\tau)" if by_pair else r"V(S_\tau)", "$target", {"target": target}),
        working=(total,) if len(used) <= _MAX_SPELT_OUT else (),
        sources=record.next_pair() if by_pair else record.next_state(),
        marked=tuple(TableEntry(int(each.state), int(each.pair) if by_pair else None) for each in used[1:]),
    )
