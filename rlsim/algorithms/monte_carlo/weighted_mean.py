"""The running mean of weighted importance sampling, which prediction and control share."""

from typing import Any

from rlsim.algorithms.engine import AgentState, rule
from rlsim.core.arrays import Floats
from rlsim.numerics.schedules import VISITS

_AVERAGES = "average", "visits:1"


@rule
def add_weight(agent: AgentState[Any], totals: Floats, entry: int, weight: float, alpha: float) -> float:
    """C ← C + W, and return W / C. Averaging keeps every earlier weight, and any other step size lets them fade."""
    averaging = agent.settings.alpha.form == VISITS and agent.settings.alpha.pace == 1
    totals[entry] = (1.0 if averaging else 1 - alpha) * totals[entry] + weight
    return float(weight / totals[entry]) if weight > 0 else 0.0


def weight_pseudocode(total: str, settings: Any) -> str:
    return f"{total} ← {'' if settings.alpha in _AVERAGES else '(1 − α) '}{total} + W"
