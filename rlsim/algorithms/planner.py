"""An algorithm that computes with the world's model, in the sweep loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from rlsim.algorithms.backups import Backup
from rlsim.algorithms.on_worlds import WorldAlgorithm
from rlsim.algorithms.parameters import Initial
from rlsim.algorithms.sweep_loop import BackUp, Loop, Settled, barely_changed, sweep_loop
from rlsim.core.algorithm import Unit
from rlsim.core.explanation import Explanation
from rlsim.core.model import Knob, Model


class Planning(Model):
    sweep: Annotated[
        Literal["synchronous", "in-place"],
        Field(title="Sweep", description="Read the last sweep's values, or use each new value at once."),
        Knob(main=True),
    ] = "synchronous"
    theta: Annotated[
        float,
        Field(ge=0, title="Threshold", description="Stop when no value changes by this much in a sweep."),
        Knob("θ", (1e-12, 1), log=True),
    ] = 1e-10
    initial: Initial = 0
    max_sweeps: Annotated[
        int,
        Field(ge=1, lt=2**62, title="Most sweeps", description="Give up here: at γ = 1 values may never settle."),
        Knob("", (10, 1_000_000), log=True),
    ] = 100_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Planner(WorldAlgorithm):
    run: str = "rlsim.runs.sweep_run:SweepRun"
    back_up: BackUp
    settled: Settled = barely_changed
    explain: Callable[[Backup], Explanation]
    family: str = "Planning"
    unit: Unit = "sweeps"

    @cached_property
    def loop(self) -> Loop:
        return sweep_loop(self.back_up, self.settled)
