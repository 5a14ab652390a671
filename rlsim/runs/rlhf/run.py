"""One run of RLHF. A tick hears one judgement: the next of the people's, or else one from the simulated judge.

All that the run has learned follows from the judgements heard, so those are its whole state.
"""

from collections import Counter
from dataclasses import dataclass
from typing import cast

import numpy as np
from pydantic import Field

from rlsim.algorithms.rlhf.rlhf import FittedReward, Parameters, RewardModel
from rlsim.algorithms.rlhf.simulated_judge import simulated_judgement
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.numerics.random_streams import StreamPurpose
from rlsim.runs.initial_conditions import start_probabilities
from rlsim.runs.options import SavedRun
from rlsim.runs.rlhf.snapshot import (
    ReceivedJudgement,
    RLHFSnapshot,
    explain,
    learned_tables,
    message,
    policy_returns,
    returns_curve,
)
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.worlds.judgements import MAX_JUDGEMENTS, Judgement
from rlsim.worlds.world import WorldSpec


@dataclass(frozen=True, eq=False)
class _RLHFCheckpoint(Checkpoint):
    heard: tuple[ReceivedJudgement, ...]


class RLHFRun:
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._measured = measured
        self._take_up(setup, (), np.zeros((0, 2)))

    @property
    def counts(self) -> RunCounts:
        return RunCounts(ticks=len(self._heard), steps=len(self._heard))

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """A length in episodes counts judgements too."""
        limit = min(until.ticks, until.steps, until.episodes)
        while (stop := self._stop()) is StopReason.REACHED and len(self._heard) < limit:
            before = self._belief
            self._hear((*self._heard, self._next()), self._earnings)
            if self._is_breakpoint(before, watch):
                return StopReason.BREAKPOINT
        return stop

    def drive(self, action: str, state: str | None) -> None:
        raise InputError("this agent learns from judgements, not from moves. Judge a pair of clips instead.")

    def change(self, setup: RunSetup) -> None:
        """A judgement that has been taken off the world is forgotten, and with it the curve from there on."""
        left = Counter(cast(WorldSpec, setup.subject).judgements)
        heard, sound = [], len(self._heard)
        for place, each in enumerate(self._heard):
            left[each.judgement] -= not each.simulated
            if each.simulated or left[each.judgement] >= 0:
                heard.append(each)
            else:
                sound = min(sound, place)
        self._take_up(setup, tuple(heard), self._earnings[: sound + 1])

    def snapshot(self) -> Snapshot:
        feedback = RLHFSnapshot(self.setup, self._heard, self._belief, len(self._unheard))
        stop = self._stop()
        tables = learned_tables(feedback)
        return Snapshot(
            self.setup, self.counts, stop, message(feedback, stop), explain(feedback), "", tables, extra=feedback
        )

    def curves(self) -> dict[str, LearningCurve]:
        return {"earnings": returns_curve(self.setup, self._earnings)}

    def checkpoint(self) -> Checkpoint:
        return _RLHFCheckpoint(self.setup, self.counts, {"earnings": self._earnings}, self._heard)

    def restore(self, checkpoint: Checkpoint) -> None:
        self._take_up(checkpoint.setup, cast(_RLHFCheckpoint, checkpoint).heard, checkpoint.arrays["earnings"])

    def saved(self) -> SavedRun:
        return to_saved(self.counts, self._heard, self._earnings)

    def resume(self, saved: SavedRun) -> None:
        self._hear(*from_saved(saved))
        self.change(self.setup)

    def _take_up(self, setup: RunSetup, heard: tuple[ReceivedJudgement, ...], earned: Floats) -> None:
        mdp, parameters = setup.problem.mdp, cast(Parameters, setup.choice.parameters)
        if setup.options.experience:
            raise InputError("rlhf learns from judgements, not from typed experience. Clear that first.")
        starts = start_probabilities(mdp, setup.options)
        self._apprentice = RewardModel(mdp, parameters, starts, setup.given_policy(), setup.options.seed)
        self.setup, self._parameters = setup, parameters
        self._hear(heard, earned)

    def _hear(self, heard: tuple[ReceivedJudgement, ...], earned: Floats) -> None:
        """`earned` has a row for each number of judgements from 0, as far as that is known."""
        self._heard, self._belief = heard, self._apprentice.fit([each.judgement for each in heard])
        by_people = Counter(each.judgement for each in heard if not each.simulated)
        self._unheard = list((Counter(cast(WorldSpec, self.setup.subject).judgements) - by_people).elements())
        self._asked = len(heard) - by_people.total()
        self._earnings = np.full((len(heard) + 1, 2), np.nan)
        self._earnings[: len(earned)] = earned[: len(heard) + 1]
        if self._measured:
            self._earnings[-1] = policy_returns(self.setup, self._belief)

    def _next(self) -> ReceivedJudgement:
        if self._unheard:
            return ReceivedJudgement(self._unheard[0], simulated=False)
        random = np.random.default_rng([self.setup.options.seed, len(self._heard), StreamPurpose.JUDGE])
        question, noise = self._belief.question, self._parameters.noise
        return ReceivedJudgement(simulated_judgement(self.setup.problem.mdp, question, noise, random), simulated=True)

    def _stop(self) -> StopReason:
        if self._belief.diverged:
            return StopReason.DIVERGED
        if self._unheard:
            return StopReason.REACHED
        if not self.setup.problem.mdp.table.reward.any():  # there is nothing to simulate a judge by
            return StopReason.NEEDS_INPUT
        return StopReason.REACHED if self._asked < self._parameters.queries else StopReason.EXHAUSTED

    def _is_breakpoint(self, before: FittedReward, watch: Breakpoints) -> bool:
        """Every fit updates every state."""
        changed = not np.array_equal(before.plan.solution.best, self._belief.plan.solution.best)
        return (watch.pause_on_policy_change and changed) or (watch.pause_on_update and watch.state >= 0)


class _SavedJudgements(FrozenModel):
    heard: list[tuple[Judgement, bool]] = Field(max_length=2 * MAX_JUDGEMENTS)
    earnings: list[tuple[float | None, float | None]]  # None where it is not finite


def to_saved(counts: RunCounts, heard: tuple[ReceivedJudgement, ...], earnings: Floats) -> SavedRun:
    listed = np.where(np.isfinite(earnings), earnings.astype(object), np.array(None)).tolist()
    tables = _SavedJudgements.checked({"heard": heard, "earnings": listed}).model_dump(
        mode="json", exclude_defaults=True
    )
    return SavedRun.checked({"counts": counts._asdict(), "tables": tables})


def from_saved(saved: SavedRun) -> tuple[tuple[ReceivedJudgement, ...], Floats]:
    tables = _SavedJudgements.checked(saved.tables, "the saved run")
    return tuple(ReceivedJudgement(*each) for each in tables.heard), np.array(tables.earnings, float).reshape(-1, 2)
