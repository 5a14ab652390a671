"""Policy iteration (Howard, 1960; Sutton and Barto, section 4.3)."""

from typing import Annotated

from pydantic import Field

from rlsim.algorithms.engine import Explanation, Table, rule
from rlsim.algorithms.engine.action_selection import max_value, pairs_of
from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.planner import Planner, PlanningParameters, look_ahead_text, new_value_text
from rlsim.algorithms.engine.sweep_loop import TIE, PlannerState, expected_value, has_converged, record_policy
from rlsim.algorithms.planning.policy_evaluation import explain as explain_evaluation
from rlsim.core.model import Knob

PSEUDOCODE = (
    "V_{0}(s) ← $initial; π ← a policy",
    "Until π is stable:",
    "  Evaluate: sweep until no value changes by θ",
    lambda settings: f"    {new_value_text(settings)} ← Σ_{{a}} π(a | s) {look_ahead_text(settings)}",
    "  Improve: for each state s",
    "    π(s) ← argmax_{a} Σ_{s′,r} p(s′, r | s, a) [r + γ V(s′)]",
)


class Parameters(PlanningParameters):
    evaluation_sweeps: Annotated[int, Knob("", (1, 10_000), log=True)] = Field(
        default=1_000,
        ge=1,
        lt=2**62,
        title="Sweeps per evaluation",
        description="Improve after this many at the latest: at γ = 1 a policy's values may never settle.",
    )


@rule
def back_up(table: Table, plan: PlannerState, state: int) -> float:
    if plan.progress.phases % 2 == 0:
        return expected_value(table, plan, state)
    record_policy(table, plan, state)
    improve(table, plan, state)
    return float(plan.values[state])


@rule
def improve(table: Table, plan: PlannerState, state: int) -> None:
    """Keep actions that are already among the best, or tied ones would swap for ever."""
    first, end = pairs_of(table, state)
    best = max_value(plan.q, first, end)
    good_enough, ties, beaten = best - TIE * max(1.0, abs(best)), 0, False
    for pair in range(first, end):
        ties += plan.q[pair] >= good_enough
        beaten |= plan.policy[pair] > 0 and plan.q[pair] < good_enough
    if beaten:
        for pair in range(first, end):
            plan.policy[pair] = (plan.q[pair] >= good_enough) / ties
    plan.last_update.switched = beaten
    plan.progress.changes += beaten


@rule
def settled(plan: PlannerState) -> bool:
    progress = plan.progress
    improving = progress.phases % 2 == 1
    if improving:
        progress.improvements += progress.changes > 0
    else:
        progress.evaluated = has_converged(plan)
    if improving or progress.evaluated or progress.phase_sweeps >= plan.settings.evaluation_sweeps:
        progress.phases, progress.phase_sweeps = progress.phases + 1, 0
    return bool(improving and progress.evaluated and progress.changes == 0)


def explain(backup: BackupRecord) -> Explanation:
    if backup.plan.last_update.phase % 2 == 0:
        return explain_evaluation(backup, line=3)
    actions = " or ".join(map(backup.mdp.action_name, backup.followed))
    verdict = f"the policy switches to {actions}" if backup.plan.last_update.switched else f"nothing beats {actions}"
    verdict = verdict if backup.is_latest else f"the greedy policy takes {actions}"
    return backup.explanation(f"Improving {backup.name}: {verdict}.", 5, None, backup.followed)


POLICY_ITERATION = Planner(
    name="policy-iteration",
    title="Policy iteration",
    summary="Evaluates a policy, makes it greedy in its own values, and repeats until it stays the same.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:s actions:π states:s′",
    phases=("Evaluate", "Improve"),
    takes_policy=True,
    back_up=back_up,
    settled=settled,
    explain=explain,
)
