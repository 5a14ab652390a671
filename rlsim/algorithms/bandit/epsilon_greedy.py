"""The ε-greedy bandit, with optimistic starts through `initial` (Sutton and Barto, sections 2.2 to 2.6)."""

from rlsim.algorithms.bandit.action_values import (
    allocate_reward_sums,
    estimate_arm,
    explain_pull,
    needs_a_bandit,
    standard_error,
)
from rlsim.algorithms.engine.action_selection import epsilon_greedy
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import Epsilon, LearningParameters, StepSize

PSEUDOCODE = (
    "Set every Q(a) to its initial value",
    "For each pull:",
    "  With chance ε pick any arm A",
    "  Otherwise pick the arm with the best Q",
    "  Pull A; see R",
    "  Move Q(A) toward R",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    epsilon: Epsilon = 0.1


EPSILON_GREEDY = Learner(
    name="epsilon-greedy",
    title="ε-greedy",
    family="Bandit",
    summary="Pulls the arm that looks best, and now and then any arm.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    unit="steps",
    act=epsilon_greedy,
    update=estimate_arm,
    explain=lambda record: explain_pull(record, 5),
    move_line=4,
    allocate=allocate_reward_sums,
    why_unsupported=needs_a_bandit,
    uncertainty=standard_error,
)
