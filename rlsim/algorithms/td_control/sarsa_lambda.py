"""Sarsa(λ) (Sutton and Barto, section 12.7)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore
from rlsim.algorithms.agent import Agent, td_target
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.parameters import Exploring
from rlsim.algorithms.traces import Lambda, TraceKind, Traces, explain_sharing, no_traces, share_error, traces_of
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Clear the traces z; start in S; pick A",
    "  Until S is terminal:",
    "    Do A; see R and S′; pick A′",
    "    δ ← R + γ Q(S′, A′) − Q(S, A)",
    "    Fade every z by γλ; raise z(S, A)",
    "    Add α δ z to every Q",
    "    S ← S′ and A ← A′",
)


class Parameters(Exploring):
    lambda_: Lambda = 0.9
    traces: TraceKind = "replacing"


@rule
def update(table: Table, agent: Agent[Traces], step: Record) -> None:
    future = 0.0 if step.ended else agent.q[step.next_pair]
    target = td_target(agent, step.reward, future, step.next_pair)
    share_error(agent, agent.q, agent.pair_visits, step, step.pair, step.pair, target)


def explain(facts: Facts) -> Explanation:
    sharing = explain_sharing(facts, facts.step.pair, "Q(S, A)", "Q(S', A')")
    return facts.explanation(facts.move() + facts.next_action(), 7, **sharing)


SARSA_LAMBDA = Learner(
    name="sarsa-lambda",
    title="Sarsa(λ)",
    family="TD control",
    summary="Shares each error with the steps that led up to it, by fading traces.",
    parameters=Parameters,
    defaults=defaults.sarsa_lambda,
    pseudocode=PSEUDOCODE,
    act=explore,
    update=update,
    explain=explain,
    move_line=4,
    remember=lambda blank, parameters: no_traces(blank, blank.mdp.pair_count),
    looks_ahead=True,
    spreads=True,
    on_policy=True,
    traces=traces_of,
)
