"""The ε-greedy bandit, with optimistic starts through `initial` (Sutton and Barto, sections 2.2 to 2.6)."""

from rlsim.algorithms.bandit.action_values import BanditLearner, RewardSums, add_reward, explain_pull, standard_error
from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import epsilon_greedy
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.parameters import Epsilon, LearningParameters, StepSize

PSEUDOCODE = (
    "Q(a) ← $initial for all arms a",
    "For each pull:",
    "  With probability ε: a ← any arm",
    "  Otherwise: a ← argmax_{b} Q(b)",
    "  Pull a; observe R",
    "  Q(a) ← Q(a) + α [R − Q(a)]",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    epsilon: Epsilon = 0.1


@rule
def update(table: Table, agent: AgentState[RewardSums], step: Step) -> None:
    q, arm = agent.q, step.pair
    old, alpha = q[arm], step_size(agent, agent.pair_visits, arm)
    q[arm] += alpha * (step.reward - old)
    record_update(agent, step, old, q[arm], alpha, step.reward)
    add_reward(agent.extra, step)


EPSILON_GREEDY = BanditLearner(
    name="epsilon-greedy",
    title="ε-greedy",
    summary="Pulls the arm that looks best, and now and then any arm.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    act=epsilon_greedy,
    update=update,
    explain=lambda record: explain_pull(record, 5),
    move_line=4,
    uncertainty=standard_error,
)
