"""Iterative policy evaluation (Sutton and Barto, section 4.1)."""

from rlsim.algorithms.engine import Explanation
from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.planner import Planner, PlanningParameters, look_ahead_text, new_value_text
from rlsim.algorithms.engine.sweep_loop import expected_value

PSEUDOCODE = (
    "V_{0}(s) ← $initial for all s",
    "For k = 0, 1, …, until no value changes by θ:",
    "  For each state s:",
    lambda settings: f"    Q(s, a) ← {look_ahead_text(settings)}",
    lambda settings: f"    {new_value_text(settings)} ← Σ_{{a}} π(a | s) Q(s, a)",
)


class Parameters(PlanningParameters):
    pass


def explain(backup: BackupRecord, line: int = 4) -> Explanation:
    sentence = f"Sweep {backup.sweep} looks one step ahead from {backup.name}, under the policy."
    return backup.explanation(sentence, line, backup.expectation(), backup.followed)


POLICY_EVALUATION = Planner(
    name="policy-evaluation",
    title="Policy evaluation",
    summary="Computes a given policy's values from the model, sweep after sweep.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:s actions:π states:s′",
    predicts=True,
    takes_policy=True,
    back_up=expected_value,
    explain=explain,
)
