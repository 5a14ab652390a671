"""Value iteration (Bellman, 1957; Sutton and Barto, section 4.4)."""

from rlsim.algorithms.engine import Explanation, Table, rule
from rlsim.algorithms.engine.action_selection import max_value, pairs_of
from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.planner import Planner, PlanningParameters, look_ahead_text, new_value_text
from rlsim.algorithms.engine.sweep_loop import PlannerState

PSEUDOCODE = (
    "V_{0}(s) ← $initial for all s",
    "For k = 0, 1, …, until no value changes by θ:",
    "  For each state s:",
    lambda settings: f"    Q(s, a) ← {look_ahead_text(settings)}",
    lambda settings: f"    {new_value_text(settings)} ← max_{{a}} Q(s, a)",
    "π(s) ← argmax_{a} Q(s, a)",
)


class Parameters(PlanningParameters):
    pass


@rule
def back_up(table: Table, plan: PlannerState, state: int) -> float:
    first, end = pairs_of(table, state)
    return max_value(plan.q, first, end)


def explain(backup: BackupRecord) -> Explanation:
    sentence = f"Sweep {backup.sweep} looks one step ahead from {backup.name}, and keeps the best action's value."
    return backup.explanation(sentence, 4, backup.maximum(), [backup.best])


VALUE_ITERATION = Planner(
    name="value-iteration",
    title="Value iteration",
    summary="Gives each state the value of its best action, sweep after sweep.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:s max states:s′",
    back_up=back_up,
    explain=explain,
)
