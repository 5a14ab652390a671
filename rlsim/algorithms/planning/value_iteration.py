"""Value iteration (Bellman, 1957; Sutton and Barto, section 4.4)."""

from rlsim.algorithms.actions import best_value, pairs_of
from rlsim.algorithms.backups import Backup
from rlsim.algorithms.planner import Planner, Planning
from rlsim.algorithms.sweep_loop import Plan
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every V(s) to its initial value",
    "Sweep, until no value changes by θ:",
    "  For each state s:",
    "    Sum over each action's outcomes",
    "    V(s) ← the best of those sums",
    "Take a best action in each state",
)


class Parameters(Planning):
    pass


@rule
def back_up(table: Table, plan: Plan, state: int) -> float:
    first, end = pairs_of(table, state)
    return best_value(plan.q, first, end)


def explain(backup: Backup) -> Explanation:
    sentence = f"Sweep {backup.sweep} looks one step ahead from {backup.name}, and keeps the best action's value."
    return backup.explanation(sentence, 4, backup.maximum(), [backup.best])


VALUE_ITERATION = Planner(
    name="value-iteration",
    title="Value iteration",
    summary="Gives each state the value of its best action, sweep after sweep.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    back_up=back_up,
    explain=explain,
)
