"""Sarsa (Rummery and Niranjan, 1994; Sutton and Barto, section 6.4)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Extra, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.parameters import ExplorationParameters

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  S ← a start state; A $exploration",
    "  Until S is terminal:",
    "    Take A; observe R and S′",
    "    Choose A′, $exploration in Q(S′, ·)",
    "    Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]",
    "    S ← S′; A ← A′",
)


@rule
def update(table: Table, agent: AgentState[Extra], step: Step) -> None:
    q, pair, gamma = agent.q, step.pair, agent.settings.gamma
    alpha = step_size(agent, agent.pair_visits, pair)
    next_value = 0.0 if step.terminated else q[step.next_pair]
    old, target = q[pair], step.reward + gamma * next_value
    q[pair] += alpha * (target - old)
    record_td_update(agent, step, old, q[pair], alpha, target, next_value)


def explain(record: UpdateRecord) -> Explanation:
    equation = record.one_step("Q(S, A)", "Q(S', A')")
    return record.explanation(record.move() + record.next_action(), 6, equation, sources=record.next_pair())


SARSA = Learner(
    name="sarsa",
    title="Sarsa",
    family="TD control",
    summary="Learns the values of the policy that it follows, exploration included.",
    parameters=ExplorationParameters,
    defaults=default_parameters.sarsa,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ action:A′",
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=4,
    needs_next_action=True,
    on_policy=True,
)
