"""An algorithm that computes with the world's model, in the sweep loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from rlsim.algorithms.engine.bellman_backup import BackupRecord
from rlsim.algorithms.engine.parameters import Initial
from rlsim.algorithms.engine.sweep_loop import BackUp, Settled, SweepLoop, has_converged, sweep_loop
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.core.algorithm import LengthUnit
from rlsim.core.explanation import Explanation
from rlsim.core.model import FrozenModel, Knob
from rlsim.core.subject import Capability


class PlanningParameters(FrozenModel):
    sweep: Annotated[Literal["synchronous", "in-place"], Knob(main=True)] = Field(
        default="synchronous", title="Sweep", description="Read the last sweep's values, or use each new value at once."
    )
    theta: Annotated[float, Knob("θ", (1e-12, 1), log=True)] = Field(
        default=1e-10, ge=0, title="Threshold", description="Stop when no value changes by this much in a sweep."
    )
    initial: Initial = 0
    max_sweeps: Annotated[
        int,
        Field(ge=1, lt=2**62, title="Sweep limit", description="Give up here: at γ = 1 values may never settle."),
        Knob("", (10, 1_000_000), log=True),
    ] = 100_000


def look_ahead_text(settings: PlanningParameters) -> str:
    """The sum over an action's outcomes, as pseudocode. A synchronous sweep reads the last sweep's values."""
    return f"Σ_{{s′,r}} p(s′, r | s, a) [r + γ {'V' if settings.sweep == 'in-place' else 'V_{k}'}(s′)]"


def new_value_text(settings: PlanningParameters) -> str:
    return "V(s)" if settings.sweep == "in-place" else "V_{k+1}(s)"


@dataclass(frozen=True, kw_only=True, eq=False)
class Planner(WorldAlgorithm):
    run: str = "rlsim.runs.tabular.sweep_run:SweepRun"
    back_up: BackUp
    settled: Settled = has_converged
    explain: Callable[[BackupRecord], Explanation]
    needs: Capability = Capability.TABLE
    family: str = "Planning"
    unit: LengthUnit = "sweeps"

    @cached_property
    def loop(self) -> SweepLoop:
        return sweep_loop(self.back_up, self.settled)
