"""n-step Sarsa (Sutton and Barto, section 7.2)."""

from typing import Annotated, NamedTuple

from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import STEP, record_td_update, step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Term, TermRole
from rlsim.core.model import Knob

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  S ← a start state; A $exploration",
    "  For t = 0, 1, …, until τ = T − 1:",
    "    Take A; observe R, S′; A′ $exploration",
    "    τ ← t − n + 1; wait if τ < 0",
    "    G ← R_{τ+1} + … + γ^{n−1} R_{τ+n} + γ^{n} Q(S′, A′)",
    "    Q(S_{τ}, A_{τ}) ← Q(S_{τ}, A_{τ}) + α [G − Q(S_{τ}, A_{τ})]",
)

MAX_STEPS = 512
_MAX_SPELT_OUT = 6


class Parameters(ExplorationParameters):
    n: Annotated[int, Knob("n", (1, 32), main=True)] = Field(
        default=4, ge=1, le=MAX_STEPS, title="Steps", description="How many real rewards come before the estimate."
    )


class NStepBuffer(NamedTuple):
    steps: Record  # a ring, by time within the episode
    learned: Record  # `until`: the time of the first step not yet learned from


def allocate(allocator: Allocator, parameters: Parameters) -> NStepBuffer:
    return NStepBuffer(allocator.buffer(MAX_STEPS, dtype=STEP), allocator.record(until=int))


@rule
def observe(table: Table, agent: AgentState[NStepBuffer], step: Step) -> int:
    steps, learned = agent.extra
    steps[step.time % MAX_STEPS] = step
    if step.time == 0:
        learned.until = 0
    waiting: int = step.time + 1 - learned.until
    return waiting if step.terminated or step.truncated else max(0, waiting + 1 - int(agent.settings.n))


@rule
def update(table: Table, agent: AgentState[NStepBuffer], step: Step) -> None:
    (steps, learned), q, gamma = agent.extra, agent.q, agent.settings.gamma
    g = next_value = 0.0 if step.terminated else q[step.next_pair]
    for time in range(step.time, learned.until - 1, -1):
        g = steps[time % MAX_STEPS].reward + gamma * g
    earlier = steps[learned.until % MAX_STEPS]
    old, alpha = q[earlier.pair], step_size(agent, agent.pair_visits, earlier.pair)
    q[earlier.pair] += alpha * (g - old)
    record_td_update(agent, earlier, old, q[earlier.pair], alpha, g, next_value)
    learned.until += 1


def explain(record: UpdateRecord) -> Explanation:
    steps, learned = record.agent.extra
    since = [steps[time % MAX_STEPS] for time in range(learned.until - 1, record.step.time + 1)]
    target = Term("G", record.update.target, TermRole.SOURCE)
    waited = f"{len(since)} steps of reward now teach" if len(since) > 1 else "Its one reward now teaches"
    return record.explanation(
        f"{record.move()} {waited} Q({record.name(record.update.state, record.update.pair)}).",
        7,
        record.moved(r"Q(S_\tau, A_\tau)", "$target", {"target": target}),
        working=(_return(record, since, target),) if len(since) <= _MAX_SPELT_OUT else (),
        sources=record.next_pair(),
        marked=tuple(record.entry(each.pair) for each in since[1:]),
    )


def _return(record: UpdateRecord, since: list[Record], target: Term) -> Equation:
    terms = {f"r{k}": Term(rf"R_{{\tau+{k + 1}}}", each.reward) for k, each in enumerate(since)}
    terms["next_value"] = Term("Q(S', A')", record.update.next_value, TermRole.SOURCE)
    discounts = ["", "$gamma * ", *(f"$gamma^{k} * " for k in range(2, len(terms)))]
    template = " + ".join(f"{discount}${name}" for discount, name in zip(discounts, terms, strict=True))
    return Equation(target, template, terms | {"gamma": record.gamma}, assigns=False)


N_STEP_SARSA = Learner(
    name="n-step-sarsa",
    title="n-step Sarsa",
    family="TD control",
    summary="Waits for n real rewards before it bootstraps from an estimate: between Sarsa and Monte Carlo.",
    parameters=Parameters,
    defaults=default_parameters.n_step_sarsa,
    pseudocode=PSEUDOCODE,
    backup="action:S,A (state action)*$n",
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=4,
    allocate=allocate,
    needs_next_action=True,
    on_policy=True,
)
