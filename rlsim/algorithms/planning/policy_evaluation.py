"""Iterative policy evaluation (Sutton and Barto, section 4.1)."""

from rlsim.algorithms.engine import Explanation
from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.planner import Planner, PlanningParameters
from rlsim.algorithms.engine.sweep_loop import expected_value

PSEUDOCODE = (
    "Set every V(s) to its initial value",
    "Sweep, until no value changes by θ:",
    "  For each state s:",
    "    Sum over each action's outcomes",
    "    V(s) ← those sums, weighed by the policy",
)


class Parameters(PlanningParameters):
    pass


def explain(backup: BackupRecord, line: int = 4) -> Explanation:
    sentence = f"Sweep {backup.sweep} looks one step ahead from {backup.name}, under the policy's actions."
    return backup.explanation(sentence, line, backup.expectation(), backup.followed)


POLICY_EVALUATION = Planner(
    name="policy-evaluation",
    title="Policy evaluation",
    summary="Computes a given policy's values from the model, sweep after sweep.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    predicts=True,
    takes_policy=True,
    back_up=expected_value,
    explain=explain,
)
