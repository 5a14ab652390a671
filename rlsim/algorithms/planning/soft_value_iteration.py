"""Soft value iteration (Todorov, 2006; Ziebart, 2010): the optimum of reward − β·log(π / reference)."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine import Explanation, Table, rule
from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.planner import Planner, PlanningParameters, look_ahead_text, new_value_text
from rlsim.algorithms.engine.sweep_loop import PlannerState
from rlsim.core.explanation import Equation, Term
from rlsim.core.model import Knob
from rlsim.mdp.exact.soft import soft_maximum

PSEUDOCODE = (
    "V_{0}(s) ← $initial for all s",
    "For k = 0, 1, …, until no value changes by θ:",
    "  For each state s:",
    lambda settings: f"    Q(s, a) ← {look_ahead_text(settings)}",
    lambda settings: f"    {new_value_text(settings)} ← β log Σ_{{a}} π_{{ref}}(a | s) e^{{Q(s, a) / β}}",
    "π(a | s) ∝ π_{ref}(a | s) e^{Q(s, a) / β}",
)
_MAX_TERMS = 3


class Parameters(PlanningParameters):
    kl: Annotated[float, Knob("β", (0.01, 10), log=True, main=True)] = Field(
        default=0.5, ge=0, le=1e6, title="KL penalty", description="How firmly π is held near the reference policy."
    )


@rule
def back_up(table: Table, plan: PlannerState, state: int) -> float:
    first, end = pairs_of(table, state)
    reference = plan.policy
    return soft_maximum(plan.q, reference, first, end, plan.settings.kl)


def explain(backup: BackupRecord) -> Explanation:
    sentence = f"Sweep {backup.sweep} takes a soft maximum, one step on from {backup.name}."
    return backup.explanation(sentence, 4, _equation(backup), backup.followed)


def _equation(backup: BackupRecord) -> Equation:
    """The best few actions have a term each, and the rest share one."""
    kl, maximum = float(backup.plan.settings.kl), backup.maximum()
    pairs = sorted(backup.followed, key=lambda pair: -backup.q[pair])
    if kl == 0:
        return replace(maximum, template="$best", terms={"best": Term("Q(s, a)", backup.q[pairs[0]])})
    terms, parts = {"beta": Term(r"\beta", kl)}, []
    for index, group in enumerate(np.split(pairs, range(1, min(len(pairs), _MAX_TERMS)))):
        share = backup.policy[group].sum()
        value = np.logaddexp.reduce(np.log(backup.policy[group] / share) + backup.q[group] / kl) * kl
        terms |= {f"p{index}": Term("", share), f"q{index}": Term("", value)}
        parts.append(f"$p{index} * exp($q{index} / $beta)")
    general = r"\beta \log \sum_a \pi_\mathrm{ref}(a \mid s) \exp({\color{source} Q(s, a)} / \beta)"
    return Equation(maximum.result, f"$beta * log[{' + '.join(parts)}]", terms, general=general)


SOFT_VALUE_ITERATION = Planner(
    name="soft-value-iteration",
    title="Soft value iteration",
    summary="Finds the best policy that stays near a reference policy: the optimum of reward − β·KL.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:s actions:π states:s′",
    regularized=True,
    takes_policy=True,
    policy_title="Reference policy",
    back_up=back_up,
    explain=explain,
)
