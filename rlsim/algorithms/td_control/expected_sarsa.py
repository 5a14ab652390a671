"""Expected Sarsa (Sutton and Barto, section 6.6)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import exploring_action, pairs_of, set_exploring_probabilities
from rlsim.algorithms.engine.agent import AgentState, Own, move_q_toward, td_target
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation, TextTable, format_number
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Draw A from the exploring policy π",
    "    Do A; see R and S′",
    "    Move Q(S, A) toward R + γ Σ π Q(S′, ·)",
    "    S ← S′",
)


class Parameters(ExplorationParameters):
    pass


@rule
def update(table: Table, agent: AgentState[Own], step: Record) -> None:
    future = 0.0
    if not step.terminated:
        first, end = pairs_of(table, step.next_state)
        set_exploring_probabilities(table, agent, step.next_state)
        for pair in range(first, end):
            future += agent.probabilities[pair - first] * agent.q[pair]
    move_q_toward(agent, step.state, step.pair, td_target(agent, step.reward, future))


def explain(record: UpdateRecord) -> Explanation:
    next_q = record.next_q()
    rows = tuple(
        (record.mdp.action_name(pair), format_number(chance), format_number(value))
        for (pair, value), chance in zip(next_q.items(), record.agent.probabilities, strict=False)
    )
    return record.explanation(
        record.move(),
        6,
        record.one_step("Q(S, A)", r"\sum_a \pi(a \mid S') Q(S', a)"),
        sources=tuple(map(record.entry, next_q)),
        listing=TextTable(("a", "π(a | S′)", "Q(S′, a)"), rows) if rows else None,
    )


EXPECTED_SARSA = Learner(
    name="expected-sarsa",
    title="Expected Sarsa",
    family="TD control",
    summary="Sarsa with the next action averaged over, which takes its noise out of the update.",
    parameters=Parameters,
    defaults=default_parameters.sarsa,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=5,
    on_policy=True,
)
