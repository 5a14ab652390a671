"""RLHF's judging on a text world. Pairs come from the reference policy, so the reward is fitted only when read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from pydantic import Field

from rlsim.algorithms.rlhf.response_pairs import simulated_pairs
from rlsim.algorithms.rlhf.rlhf import RLHFParameters
from rlsim.algorithms.rlhf.simulated_judge import MAX_QUERIES
from rlsim.algorithms.rlhf.word_rewards import WordRewardModel
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.exact.soft import soft_optimum, with_rewards
from rlsim.mdp.responses import responses_of
from rlsim.mdp.table import MDP
from rlsim.runs.options import SavedRun
from rlsim.runs.rlhf.text_feedback import PairLog, TextFeedback
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.worlds.judgements import MAX_JUDGEMENTS, Judgement
from rlsim.worlds.world import judgements_of


@dataclass(frozen=True, eq=False)
class _TextCheckpoint(Checkpoint):
    people: Mapping[int, Judgement]


class TextJudging:
    _log: PairLog
    _pending: list[Judgement]

    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._load(setup, 0, {})

    @property
    def counts(self) -> RunCounts:
        return RunCounts(ticks=self._log.count, steps=self._log.count)

    @property
    def stop(self) -> StopReason:
        if self._pending or self._simulated_left:
            return StopReason.REACHED
        return StopReason.EXHAUSTED if self._log.mdp.table.reward.any() else StopReason.NEEDS_INPUT

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """People's judgements come first. Each judgement changes every state's value and the policy."""
        pauses = watch.pause_on_policy_change or watch.watches_a_state
        log, limit = self._log, min(until.ticks, until.steps, until.episodes)
        taken = min(limit - log.count, len(self._pending) + self._simulated_left, 1 if pauses else limit)
        if taken <= 0:
            return self.stop
        received, self._pending = self._pending[:taken], self._pending[taken:]
        self._log = replace(log, count=log.count + taken, people={**log.people, **dict(enumerate(received, log.count))})
        return StopReason.BREAKPOINT if pauses else self.stop

    def change(self, setup: RunSetup) -> None:
        """Forget any judgement that was removed from the world. The simulated judge answers by the new scores."""
        left, people, removed = Counter(judgements_of(setup.subject)), {}, 0
        for place, judgement in self._log.people.items():
            left[judgement] -= 1
            if left[judgement] >= 0:
                people[place - removed] = judgement
            else:
                removed += 1
        self._load(setup, self._log.count - removed, people)

    def learned_world(self) -> MDP:
        mdp = self._log.mdp
        return with_rewards(mdp, responses_of(mdp).on_last_pairs(self._model.rewards(self._weights())))

    def snapshot(self, tuned: Floats | None = None) -> Snapshot:
        weights, setup = self._weights(), self.setup
        feedback = TextFeedback(setup, len(self._pending), self._log, self._model.rewards(weights), weights)
        if tuned is None:
            tuned = soft_optimum(self.learned_world(), setup.reference_policy(), setup.kl).policy
        message, explanation = " ".join(self._log.notes), feedback.explanation(line=2)
        return Snapshot(setup, self.counts, self.stop, message, explanation, "", feedback.tables(tuned), extra=feedback)

    def curves(self) -> dict[str, LearningCurve]:
        return {}

    def checkpoint(self) -> Checkpoint:
        return _TextCheckpoint(self.setup, self.counts, {}, self._log.people)

    def restore(self, checkpoint: Checkpoint) -> None:
        self._load(checkpoint.setup, checkpoint.counts.steps, cast(_TextCheckpoint, checkpoint).people)

    def saved(self) -> SavedRun:
        tables = _SavedPeople(people=list(self._log.people.items())).model_dump(mode="json", exclude_defaults=True)
        return SavedRun.checked({"counts": self.counts._asdict(), "tables": tables})

    def resume(self, saved: SavedRun) -> None:
        people, count = dict(_SavedPeople.checked(saved.tables, "the saved run").people), saved.counts.get("steps", 0)
        if count > MAX_QUERIES + MAX_JUDGEMENTS or not all(0 <= place < count for place in people):
            raise InputError("the saved run's judgements do not agree with its count of them.")
        self._load(self.setup, count, dict(sorted(people.items())))
        self.change(self.setup)

    @property
    def _simulated_left(self) -> int:
        has_judge = self._log.mdp.table.reward.any()
        return max(self._parameters.queries - self._log.simulated_count, 0) if has_judge else 0

    def _load(self, setup: RunSetup, count: int, people: Mapping[int, Judgement]) -> None:
        mdp, parameters = setup.problem.mdp, cast(RLHFParameters, setup.choice.parameters)
        if parameters.reward_of == "moves":
            raise InputError("reward_of: on a text world the reward model reads words. Choose words or distinct-words.")
        self._pending = list((Counter(judgements_of(setup.subject)) - Counter(people.values())).elements())
        most = max(count, parameters.queries + len(people)) + len(self._pending)
        self._log = PairLog(mdp, simulated_pairs(mdp, most + 1, parameters.noise, setup.options.seed), count, people)
        self._model = WordRewardModel(responses_of(mdp), counts_repeats=parameters.reward_of == "distinct-words")
        self.setup, self._parameters = setup, parameters
        self._fit: tuple[PairLog | None, Floats] = None, np.zeros(0)

    def _weights(self) -> Floats:
        if self._fit[0] is not self._log:
            self._fit = self._log, self._model.fit(self._log.pairs)
        return self._fit[1]


class _SavedPeople(FrozenModel):
    """The tables of a saved run: each person's judgement, with its place among all of them."""

    people: list[tuple[int, Judgement]] = Field(max_length=MAX_JUDGEMENTS)
