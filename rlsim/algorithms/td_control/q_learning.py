"""Q-learning (Watkins, 1989; Sutton and Barto, section 6.5)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Extra, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action, max_value, pairs_of
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.parameters import ExplorationParameters

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  S ← a start state",
    "  Until S is terminal:",
    "    Choose A, $exploration in Q(S, ·)",
    "    Take A; observe R and S′",
    "    Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]",
    "    S ← S′",
)


@rule
def update(table: Table, agent: AgentState[Extra], step: Step) -> None:
    q, pair, gamma = agent.q, step.pair, agent.settings.gamma
    alpha = step_size(agent, agent.pair_visits, pair)
    first, end = pairs_of(table, step.next_state)
    next_value = 0.0 if step.terminated else max_value(q, first, end)
    old, target = q[pair], step.reward + gamma * next_value
    q[pair] += alpha * (target - old)
    record_td_update(agent, step, old, q[pair], alpha, target, next_value)


def explain(record: UpdateRecord) -> Explanation:
    equation = record.one_step("Q(S, A)", r"\max_a Q(S', a)")
    return record.explanation(record.move(), 6, equation, sources=record.best_next())


Q_LEARNING = Learner(
    name="q-learning",
    title="Q-learning",
    family="TD control",
    summary="Learns the values of the best policy, whatever it does to explore.",
    parameters=ExplorationParameters,
    defaults=default_parameters.q_learning,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ max",
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=5,
)
