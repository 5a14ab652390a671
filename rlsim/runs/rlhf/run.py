"""One run of RLHF: judgements, a tick each, and then the tuning of the policy on the reward that fits them.

An exact tuner needs no ticks, so its policy follows every judgement. PPO and GRPO begin when the judging is over.
"""

from dataclasses import dataclass, replace
from typing import cast

from rlsim.algorithms.rlhf.rlhf import RLHFParameters
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.core.subject import Capability
from rlsim.runs.options import SavedRun
from rlsim.runs.rlhf.segment_judging import SegmentJudging
from rlsim.runs.rlhf.text_judging import TextJudging
from rlsim.runs.rlhf.tuning import ROUNDS, Tuning, TuningCheckpoint
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot

_TUNING_LINE = 4  # of the pseudocode


@dataclass(frozen=True, eq=False)
class _StagesCheckpoint(Checkpoint):
    judging: Checkpoint
    tuning: TuningCheckpoint | None


class RLHFRun:
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        refuse_experience(setup)
        self._judging = (TextJudging if setup.subject.has(Capability.TEXT) else SegmentJudging)(setup, measured)
        self._tuning: Tuning | None = None
        self._measured = measured

    @property
    def setup(self) -> RunSetup:
        return self._judging.setup

    @property
    def counts(self) -> RunCounts:
        """Steps are judgements. The rounds of tuning are further ticks."""
        counts = self._judging.counts
        return counts._replace(ticks=counts.ticks + self._tuning.rounds) if self._tuning else counts

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        if self._judging.advance(until, watch) is StopReason.BREAKPOINT:
            return StopReason.BREAKPOINT
        while self._is_tuning and self.counts.ticks < until.ticks:
            self._tuning = self._tuning or Tuning.begun(self.setup, self._judging.learned_world(), self._measured)
            self._tuning.advance()
        return self._stop

    def drive(self, action: str, state: str | None) -> None:
        raise not_driven()

    def change(self, setup: RunSetup) -> None:
        """Tuning begins again from the reference policy, since its reward or its penalty may have changed."""
        refuse_experience(setup)
        self._judging.change(setup)
        self._tuning = None

    def snapshot(self) -> Snapshot:
        given = self._parameters
        if given.tuner == "exact":
            return self._judging.snapshot()
        if self._tuning is None:
            snapshot = self._judging.snapshot(self._judging.learned_world().reference)
            note = f"The policy is not tuned yet: {given.tuner} begins when all the queries are answered."
        else:
            tuner = self._tuning.run.snapshot()
            snapshot = self._judging.snapshot(tuner.tables.policy if tuner.tables else None)
            explanation = tuner.explanation and replace(tuner.explanation, line=_TUNING_LINE)
            snapshot = replace(snapshot, explanation=explanation)
            note = f"{given.tuner} has tuned the policy for {tuner.counts.steps:,} steps. {tuner.message}"
        return replace(snapshot, counts=self.counts, stop=self._stop, message=f"{snapshot.message} {note}".strip())

    def curves(self) -> dict[str, LearningCurve]:
        if self._parameters.tuner == "exact":
            return self._judging.curves()
        return self._tuning.curves() if self._tuning else {}

    def checkpoint(self) -> Checkpoint:
        judging, tuning = self._judging.checkpoint(), self._tuning.checkpoint() if self._tuning else None
        arrays = {**(tuning.run.arrays if tuning else {}), **judging.arrays}
        return _StagesCheckpoint(self.setup, self.counts, arrays, judging, tuning)

    def restore(self, checkpoint: Checkpoint) -> None:
        stages = cast(_StagesCheckpoint, checkpoint)
        self._judging.restore(stages.judging)
        self._tuning = Tuning.restored(self.setup, stages.tuning, self._measured) if stages.tuning else None

    def saved(self) -> SavedRun:
        return self._judging.saved().changed(counts=self.counts._asdict())

    def resume(self, saved: SavedRun) -> None:
        """Tuning is not saved, but done again."""
        self._judging.resume(saved)
        self._tuning = None
        self.advance(RunLimit(ticks=saved.counts.get("ticks", 0), steps=self.counts.steps), Breakpoints())

    @property
    def _parameters(self) -> RLHFParameters:
        return cast(RLHFParameters, self.setup.choice.parameters)

    @property
    def _is_tuning(self) -> bool:
        is_judged = self._judging.stop in (StopReason.EXHAUSTED, StopReason.NEEDS_INPUT) and self.counts.steps > 0
        is_unfinished = self._tuning is None or (self._tuning.rounds < ROUNDS and not self._tuning.has_diverged)
        return self._parameters.tuner != "exact" and is_judged and is_unfinished

    @property
    def _stop(self) -> StopReason:
        if self._tuning and self._tuning.has_diverged:
            return StopReason.DIVERGED
        return StopReason.REACHED if self._is_tuning else self._judging.stop


def refuse_experience(setup: RunSetup) -> None:
    if setup.options.experience:
        name = setup.choice.algorithm.name
        raise InputError(f"{name} learns from judgements, not from typed experience. Clear that first.")


def not_driven() -> InputError:
    return InputError("this agent learns from judgements, not from moves. Judge a pair of trajectories instead.")
