"""n-step Sarsa (Sutton and Barto, section 7.2)."""

from typing import Annotated, NamedTuple

from pydantic import Field

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore
from rlsim.algorithms.agent import STEP, Agent, move_q_toward
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.memory import Blank, record
from rlsim.algorithms.parameters import Exploring
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Explanation, Role, Term
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Start in S, and pick A from Q(S, ·)",
    "  Until every step has been learned from:",
    "    Do A; see R and S′; pick A′",
    "    τ ← the step made n steps ago",
    "    G ← the rewards since τ, then Q(S′, A′)",
    "    Move the Q of step τ toward G",
)

MOST_STEPS = 512
_MOST_SPELT_OUT = 6


class Parameters(Exploring):
    n: Annotated[
        int,
        Field(ge=1, le=MOST_STEPS, title="Steps", description="How many real rewards come before the estimate."),
        Knob("n", (1, 32), main=True),
    ] = 4


class Recent(NamedTuple):
    steps: Record  # a ring, by time within the episode
    learned: Record  # `until`: the time of the first step not yet learned from


def remember(blank: Blank, parameters: Parameters) -> Recent:
    return Recent(blank.buffer(MOST_STEPS, dtype=STEP), blank.buffer(dtype=record(until=int)))


@rule
def observe(table: Table, agent: Agent[Recent], step: Record) -> int:
    steps, learned = agent.own
    steps[step.time % MOST_STEPS] = step
    if step.time == 0:
        learned.until = 0
    waiting: int = step.time + 1 - learned.until
    return waiting if step.ended or step.cut else max(0, waiting + 1 - int(agent.settings.n))


@rule
def update(table: Table, agent: Agent[Recent], step: Record) -> None:
    steps, learned = agent.own
    target = 0.0 if step.ended else agent.q[step.next_pair]
    agent.last.future, agent.last.source = target, step.next_pair
    for time in range(step.time, learned.until - 1, -1):
        target = steps[time % MOST_STEPS].reward + agent.settings.gamma * target
    earlier = steps[learned.until % MOST_STEPS]
    move_q_toward(agent, earlier.state, earlier.pair, target)
    learned.until += 1


def explain(facts: Facts) -> Explanation:
    steps, learned = facts.agent.own
    since = [steps[time % MOST_STEPS] for time in range(learned.until - 1, facts.step.time + 1)]
    target = Term("G", facts.last.target, Role.SOURCE)
    waited = f"{len(since)} steps of reward now teach" if len(since) > 1 else "Its one reward now teaches"
    return facts.explanation(
        f"{facts.move()} {waited} Q({facts.name(facts.last.state, facts.last.pair)}).",
        7,
        facts.moved(r"Q(S_\tau, A_\tau)", "$target", {"target": target}),
        working=(_return(facts, since, target),) if len(since) <= _MOST_SPELT_OUT else (),
        marked=tuple(facts.entry(each.pair) for each in since[1:]),
    )


def _return(facts: Facts, since: list[Record], target: Term) -> Equation:
    terms = {f"r{k}": Term(rf"R_{{\tau+{k + 1}}}", each.reward) for k, each in enumerate(since)}
    terms["future"] = Term("Q(S', A')", facts.last.future, Role.SOURCE)
    discounts = ["", "$gamma * ", *(f"$gamma^{k} * " for k in range(2, len(terms)))]
    template = " + ".join(f"{discount}${name}" for discount, name in zip(discounts, terms, strict=True))
    return Equation(target, template, terms | {"gamma": facts.gamma}, assigns=False)


N_STEP_SARSA = Learner(
    name="n-step-sarsa",
    title="n-step Sarsa",
    family="TD control",
    summary="Waits for n real rewards before it leans on an estimate: between Sarsa and Monte Carlo.",
    parameters=Parameters,
    defaults=defaults.n_step_sarsa,
    pseudocode=PSEUDOCODE,
    act=explore,
    observe=observe,
    update=update,
    explain=explain,
    move_line=4,
    remember=remember,
    looks_ahead=True,
    on_policy=True,
)
