"""Differential semi-gradient Sarsa (Sutton and Barto, section 10.3), for the average reward of a task with no end.

It has no discount. Where an episode does end, the task goes on from the start of the next one.
"""

from typing import Annotated

from pydantic import Field

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.features.vectors import add, dot, pair_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearControl
from rlsim.algorithms.linear.parameters import (
    ControlParameters,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    explore,
    record,
    step_size,
)
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Equation, Term
from rlsim.core.model import Knob
from rlsim.numerics.schedules import Scheduled, scheduled

PSEUDOCODE = (
    "q̂(s, a) = w·x(s, a)",
    "For each step:",
    "  Take A; see R and S′",
    "  Choose A′, $exploration",
    "  δ ← R − R̄ + q̂(S′, A′) − q̂(S, A)",
    "  R̄ ← R̄ + β δ",
    "  w ← w + α δ x(S, A)",
)


class Parameters(ControlParameters):
    beta: Annotated[float | str, Scheduled(most=1), Knob("β", (0.0001, 1), log=True, main=True)] = Field(
        default=0.01, title="Average's step size", description="How fast R̄, the average reward, is learned."
    )


@rule
def update(table: Table, agent: LinearAgent[Floats], step: Step) -> None:
    w, average, alpha, progress = agent.extra.w, agent.extra.own, step_size(agent), agent.progress
    next_state, next_pair = int(step.next_state), int(step.next_pair)
    if step.terminated:
        next_state = progress.state
        next_pair = progress.pair = explore(table, agent, next_state)
    next_value = dot(w, pair_features(agent, next_state, next_pair))
    x = pair_features(agent, step.state, step.pair)
    old, target = dot(w, x), step.reward - average[0] + next_value
    agent.extra.operands.average = average[0]
    average[0] += scheduled(agent.settings.beta, progress.episode) * (target - old)
    add(w, alpha * (target - old), x)
    record(agent, step, old, alpha, target, next_value)


def explain(update: UpdateRecord) -> Explanation:
    last, agent = LinearRecord(update), update.agent
    average = Term(r"\bar{R}", last.operands.average)
    error = last.error("$reward - $average + $next_value", average=average)
    terms = last.terms | {
        "average": average,
        "beta": Term(r"\beta", scheduled(agent.settings.beta, agent.progress.episode)),
    }
    learned = Equation(Term(r"\bar{R}", agent.extra.own[0]), "$average + $beta * $delta", terms)
    sentence, change = update.move() + update.next_action(), last.alpha * last.delta * last.x
    return last.explanation(
        sentence, 6, "$alpha * $delta * $x", change, {"x": last.x}, (error, learned), update.next_pair()
    )


DIFFERENTIAL_SARSA = LinearControl(
    name="differential-sarsa",
    title="Differential Sarsa",
    summary="Seeks the best average reward of a task with no end. Its values are relative to that average.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ action:A′",
    update=update,
    explain=explain,
    move_line=2,
    operands=("average",),
    allocate_own=lambda allocator, parameters, features: allocator.kept("average-reward", 1),
    automatic_alpha=defaults.average_reward_alpha,
    needs_next_action=True,
    true_scale=False,
    differential=True,
)
