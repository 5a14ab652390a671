"""True online Sarsa(λ) (van Seijen and Sutton, 2014; Sutton and Barto, section 12.7)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.learner import NoExtraState
from rlsim.algorithms.engine.parameters import Lambda
from rlsim.algorithms.features.vectors import add, dot, pair_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearControl
from rlsim.algorithms.linear.parameters import (
    ControlParameters,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    next_pair_value,
    record,
    step_size,
)
from rlsim.algorithms.linear.traces import add_traces, fade, mark
from rlsim.algorithms.td_control.sarsa_lambda import BACKUP as LAMBDA_BACKUP

PSEUDOCODE = (
    "q̂(s, a) = w·x(s, a)",
    "For each step:",
    "  Take A; see R and S′",
    "  Choose A′, $exploration",
    "  δ ← R + γ q̂(S′, A′) − q̂(S, A)",
    "  z ← γλ z + (1 − αγλ z·x) x",
    "  Δ ← q̂(S, A) − Q_{old}; Q_{old} ← q̂(S′, A′)",
    "  w ← w + α (δ + Δ) z − α Δ x",
)


class Parameters(ControlParameters):
    lambda_: Lambda = 0.9


@rule
def update(table: Table, agent: LinearAgent[NoExtraState], step: Step) -> None:
    w, z, kept, settings = agent.extra.w, agent.extra.traces, agent.extra.operands, agent.settings
    alpha, next_value = step_size(agent), next_pair_value(agent, step)
    x = pair_features(agent, step.state, step.pair)
    old, target = dot(w, x), step.reward + settings.gamma * next_value
    fade(z, step, settings.gamma * settings.lambda_)
    mark(z, 1 - alpha * dot(z.z, x), x, False)
    drift = old - kept.value_before if step.time > 0 else 0.0  # how far the last update moved q̂(S, A)
    add_traces(w, alpha * (target - old + drift), z)
    add(w, -alpha * drift, x)
    kept.drift, kept.value_before = drift, next_value
    record(agent, step, old, alpha, target, next_value)


def explain(update: UpdateRecord) -> Explanation:
    return LinearRecord(update).true_online(update.move() + update.next_action(), 7, update.next_pair())


TRUE_ONLINE_SARSA = LinearControl(
    name="true-online-sarsa",
    title="True online Sarsa(λ)",
    summary="Sarsa(λ) with a dutch trace, which makes its updates exactly those of the online λ-return algorithm.",
    parameters=Parameters,
    defaults=defaults.like_tabular(default_parameters.sarsa_lambda),
    pseudocode=PSEUDOCODE,
    backup=LAMBDA_BACKUP,
    update=update,
    explain=explain,
    move_line=2,
    has_traces=True,
    operands=("drift", "value_before"),
    needs_next_action=True,
    on_policy=True,
)
