"""RLHF's judging of trajectories. Each tick receives the next judgement from a person, or else a simulated one.

All that the run has learned follows from the judgements received, so those are its whole state.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from pydantic import Field

from rlsim.algorithms.rlhf.rlhf import FittedReward, RewardModel, RLHFParameters
from rlsim.algorithms.rlhf.simulated_judge import MAX_QUERIES, simulated_judgement
from rlsim.core.arrays import Floats, finite_lists
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.soft import with_rewards
from rlsim.mdp.table import MDP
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
    return_curves,
)
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.worlds.judgements import MAX_JUDGEMENTS, Judgement
from rlsim.worlds.world import judgements_of


@dataclass(frozen=True, eq=False)
class _RLHFCheckpoint(Checkpoint):
    received: tuple[ReceivedJudgement, ...]


class SegmentJudging:
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._measured = measured
        self._load(setup, (), np.zeros((0, 2)))

    @property
    def counts(self) -> RunCounts:
        return RunCounts(ticks=len(self._received), steps=len(self._received))

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """A length in episodes counts judgements too."""
        limit = min(until.ticks, until.steps, until.episodes)
        while (stop := self.stop) is StopReason.REACHED and len(self._received) < limit:
            before = self._fitted
            self._refit((*self._received, self._next()), self._returns)
            if self._is_breakpoint(before, watch):
                return StopReason.BREAKPOINT
        return stop

    def change(self, setup: RunSetup) -> None:
        """Forget any judgement that was removed from the world, and the curve from that judgement on."""
        left = Counter(judgements_of(setup.subject))
        received, unchanged = [], len(self._received)
        for place, each in enumerate(self._received):
            left[each.judgement] -= not each.simulated
            if each.simulated or left[each.judgement] >= 0:
                received.append(each)
            else:
                unchanged = min(unchanged, place)
        self._load(setup, tuple(received), self._returns[: unchanged + 1])

    def learned_world(self) -> MDP:
        learned = with_rewards(self._reward_model.mdp, self._fitted.rewards)
        return replace(learned, gamma=self._fitted.plan.gamma, reference=self._reward_model.reference)

    def snapshot(self, tuned: Floats | None = None) -> Snapshot:
        """Its policy is the `tuned` one, or else the exact optimum of the learned reward."""
        fitted = self._fitted
        if tuned is not None:
            solution = replace(fitted.plan.solution, policy=tuned)
            with suppress(InputError):
                solution = evaluate(self.learned_world(), tuned)
            fitted = replace(fitted, plan=fitted.plan._replace(solution=solution))
        feedback = RLHFSnapshot(self.setup, len(self._pending), self._received, fitted)
        stop, explanation, tables = self.stop, explain(feedback), learned_tables(feedback)
        return Snapshot(self.setup, self.counts, stop, message(feedback, stop), explanation, "", tables, extra=feedback)

    def curves(self) -> dict[str, LearningCurve]:
        return return_curves(self.setup, self._returns)

    def checkpoint(self) -> Checkpoint:
        return _RLHFCheckpoint(self.setup, self.counts, {"earnings": self._returns}, self._received)

    def restore(self, checkpoint: Checkpoint) -> None:
        self._load(checkpoint.setup, cast(_RLHFCheckpoint, checkpoint).received, checkpoint.arrays["earnings"])

    def saved(self) -> SavedRun:
        returns = finite_lists(self._returns)
        tables = _SavedJudgements.checked({"heard": self._received, "earnings": returns})
        data = tables.model_dump(mode="json", exclude_defaults=True)
        return SavedRun.checked({"counts": self.counts._asdict(), "tables": data})

    def resume(self, saved: SavedRun) -> None:
        tables = _SavedJudgements.checked(saved.tables, "the saved run")
        self._refit(tuple(map(ReceivedJudgement._make, tables.heard)), np.array(tables.earnings, float).reshape(-1, 2))
        self.change(self.setup)

    def _load(self, setup: RunSetup, received: tuple[ReceivedJudgement, ...], returns: Floats) -> None:
        mdp, parameters = setup.problem.mdp, cast(RLHFParameters, setup.choice.parameters)
        starts = start_probabilities(mdp, setup.options)
        self._reward_model = RewardModel(mdp, parameters, starts, setup.given_policy(), setup.options.seed)
        self.setup, self._parameters = setup, parameters
        self._refit(received, returns)

    def _refit(self, received: tuple[ReceivedJudgement, ...], returns: Floats) -> None:
        """Fit the reward to these judgements. `returns` has a row for each count of them, as far as it is known."""
        self._received, self._fitted = received, self._reward_model.fit([each.judgement for each in received])
        by_people = Counter(each.judgement for each in received if not each.simulated)
        self._pending = list((Counter(judgements_of(self.setup.subject)) - by_people).elements())
        self._simulated_count = len(received) - by_people.total()
        self._returns = np.full((len(received) + 1, 2), np.nan)
        self._returns[: len(returns)] = returns[: len(received) + 1]
        if self._measured:
            self._returns[-1] = policy_returns(self.setup, self._fitted)

    def _next(self) -> ReceivedJudgement:
        if self._pending:
            return ReceivedJudgement(self._pending[0], simulated=False)
        random = np.random.default_rng([self.setup.options.seed, len(self._received), StreamPurpose.JUDGE])
        question, noise = self._fitted.question, self._parameters.noise
        return ReceivedJudgement(simulated_judgement(self.setup.problem.mdp, question, noise, random), simulated=True)

    @property
    def stop(self) -> StopReason:
        if self._fitted.diverged:
            return StopReason.DIVERGED
        if self._pending:
            return StopReason.REACHED
        if not self.setup.problem.mdp.table.reward.any():  # there is nothing to simulate a judge by
            return StopReason.NEEDS_INPUT
        return StopReason.REACHED if self._simulated_count < self._parameters.queries else StopReason.EXHAUSTED

    def _is_breakpoint(self, before: FittedReward, watch: Breakpoints) -> bool:
        """Every fit updates every state."""
        changed = not np.array_equal(before.plan.solution.best, self._fitted.plan.solution.best)
        return (watch.pause_on_policy_change and changed) or watch.watches_a_state


class _SavedJudgements(FrozenModel):
    """The tables of a saved run. Lesson files hold these keys."""

    heard: list[tuple[Judgement, bool]] = Field(max_length=MAX_QUERIES + MAX_JUDGEMENTS)
    earnings: list[tuple[float | None, float | None]]  # None where it is not finite
