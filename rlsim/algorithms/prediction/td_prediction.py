"""TD(0) and TD(λ) (Sutton, 1988; Sutton and Barto, sections 6.1 and 12.2)."""

from rlsim.algorithms.actions import follow_policy
from rlsim.algorithms.agent import NONE, Agent, td_target
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner, Learns
from rlsim.algorithms.parameters import Learning
from rlsim.algorithms.traces import Lambda, TraceKind, Traces, explain_sharing, no_traces, share_error, traces_of
from rlsim.core.arrays import Record
from rlsim.core.explanation import Entry, Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every V(s) to its initial value",
    "For each episode:",
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Draw A from the policy; see R and S′",
    "    Move V(S) toward R + γ V(S′)",
    "    If λ > 0, move earlier states by their traces",
    "    S ← S′",
)


class Parameters(Learning):
    lambda_: Lambda = 0
    traces: TraceKind = "accumulating"


@rule
def update(table: Table, agent: Agent[Traces], step: Record) -> None:
    future = 0.0 if step.ended else agent.values[step.next_state]
    share_error(agent, agent.values, agent.visits, step, NONE, step.state, td_target(agent, step.reward, future))


def explain(facts: Facts) -> Explanation:
    sources = () if facts.step.ended else (Entry(int(facts.step.next_state)),)
    if facts.agent.settings.lambda_ == 0:
        return facts.explanation(facts.move(), 5, facts.one_step("V(S)", "V(S')"), sources=sources)
    sharing = explain_sharing(facts, facts.step.state, "V(S)", "V(S')")
    return facts.explanation(facts.move(), 6, sources=sources, **sharing)


TD_PREDICTION = Learner(
    name="td-prediction",
    title="TD prediction",
    family="Prediction",
    summary="Learns a policy's values after every step, from its own estimate of the next state.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    predicts=True,
    takes_policy=True,
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=4,
    learns=Learns.VALUES,
    remember=lambda blank, parameters: no_traces(blank, blank.mdp.state_count),
    traces=traces_of,
)
