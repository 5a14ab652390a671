"""Expected Sarsa (Sutton and Barto, section 6.6)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Extra, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action, pairs_of, set_exploring_probabilities
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.core.explanation import TextTable, format_number

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  S ← a start state",
    "  Until S is terminal:",
    "    Choose A by π, $exploration in Q",
    "    Take A; observe R and S′",
    "    Q(S, A) ← Q(S, A) + α [R + γ Σ_{a} π(a | S′) Q(S′, a) − Q(S, A)]",
    "    S ← S′",
)


@rule
def update(table: Table, agent: AgentState[Extra], step: Step) -> None:
    q, pair, gamma = agent.q, step.pair, agent.settings.gamma
    alpha = step_size(agent, agent.pair_visits, pair)
    next_value = 0.0
    if not step.terminated:
        first, end = pairs_of(table, step.next_state)
        set_exploring_probabilities(table, agent, step.next_state)
        for next_pair in range(first, end):
            next_value += agent.probabilities[next_pair - first] * q[next_pair]
    old, target = q[pair], step.reward + gamma * next_value
    q[pair] += alpha * (target - old)
    record_td_update(agent, step, old, q[pair], alpha, target, next_value)


def explain(record: UpdateRecord) -> Explanation:
    next_q = record.next_q()
    rows = tuple(
        (record.mdp.action_name(pair), format_number(probability), format_number(value))
        for (pair, value), probability in zip(next_q.items(), record.agent.probabilities, strict=False)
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
    parameters=ExplorationParameters,
    defaults=default_parameters.sarsa,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ actions:π",
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=5,
    on_policy=True,
)
