"""Semi-gradient Sarsa: one-step, n-step and Sarsa(λ) (Sutton and Barto, sections 10.1, 10.2 and 12.7)."""

from typing import Annotated, Literal

from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.waiting_steps import WaitingSteps, allocate_steps, take_oldest
from rlsim.algorithms.features.vectors import add, dot, pair_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearControl
from rlsim.algorithms.linear.n_steps import n_step_return, wait_for_n_steps
from rlsim.algorithms.linear.parameters import (
    ControlParameters,
    MultiStep,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    next_pair_value,
    record,
    step_size,
)
from rlsim.algorithms.linear.traces import add_traces, clear, fade, mark
from rlsim.algorithms.td_control.sarsa_lambda import BACKUP as LAMBDA_BACKUP
from rlsim.core.model import Knob

_TRACES = {
    "accumulating": "γλ z + x(S, A)",
    "replacing": "max(γλ z, x(S, A))",
    "clearing": "max(γλ z, x(S, A)); 0 for other a",
}
PSEUDOCODE = (
    "q̂(s, a) = w·x(s, a)",
    "For each step:",
    "  Take A; see R and S′",
    "  Choose A′, $exploration",
    lambda settings: (
        "  δ ← R + γ q̂(S′, A′) − q̂(S, A)"
        if settings.n == 1
        else "  δ ← R_{1} + … + γ^{$n} q̂(S_{$n}, A_{$n}) − q̂(S_{0}, A_{0})"
    ),
    lambda settings: f"  z ← {_TRACES[settings.traces]}" if settings.has_traces else "",
    lambda settings: "  w ← w + α δ z" if settings.has_traces else "  w ← w + α δ x(S, A)",
)


class Parameters(MultiStep, ControlParameters):
    traces: Annotated[Literal["accumulating", "replacing", "clearing"], Knob()] = Field(
        default="replacing",
        title="Traces",
        description="Another visit adds 1 to a trace, or sets it to 1. Clearing also sets the other actions' to 0.",
    )


@rule
def update(table: Table, agent: LinearAgent[WaitingSteps], latest: Step) -> None:
    w, z, settings, alpha = agent.extra.w, agent.extra.traces, agent.settings, step_size(agent)
    step, next_value = take_oldest(agent.extra.own), next_pair_value(agent, latest)
    target, _ = n_step_return(agent, step, latest, next_value)
    lambda_ = settings.lambda_ if settings.n == 1 else 0.0
    fade(z, step, settings.gamma * lambda_)
    if settings.traces.clearing:
        for pair in range(table.first_pair[step.state], table.first_pair[step.state + 1]):
            clear(z, pair_features(agent, step.state, pair))
    x = pair_features(agent, step.state, step.pair)
    old = dot(w, x)
    if lambda_ == 0:
        add(w, alpha * (target - old), x)
    else:
        mark(z, 1.0, x, not settings.traces.accumulating)
        add_traces(w, alpha * (target - old), z)
    record(agent, step, old, alpha, target, next_value)


def explain(update: UpdateRecord) -> Explanation:
    last = LinearRecord(update)
    waited, working = last.n_step_error()
    name, vector = ("z", last.z) if last.z.any() else ("x", last.x)
    sentence, change = update.move() + update.next_action() + waited, last.alpha * last.delta * vector
    return last.explanation(
        sentence, 6, f"$alpha * $delta * ${name}", change, {name: vector}, working, update.next_pair()
    )


SEMI_GRADIENT_SARSA = LinearControl(
    name="semi-gradient-sarsa",
    title="Semi-gradient Sarsa",
    summary="Sarsa with weights in the place of a table, so that what it learns of one state spreads to those like it.",
    parameters=Parameters,
    defaults=defaults.like_tabular(default_parameters.sarsa),
    continuous_defaults=defaults.continuous_traces,
    pseudocode=PSEUDOCODE,
    backup=lambda settings: LAMBDA_BACKUP if settings.has_traces else "action:S,A (state action)*$n",
    observe=wait_for_n_steps,
    update=update,
    explain=explain,
    move_line=2,
    has_traces=True,
    allocate_own=allocate_steps,
    memory=lambda parameters: parameters.n,
    needs_next_action=True,
    on_policy=True,
)
