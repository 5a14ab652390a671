"""One run of a policy gradient."""

from dataclasses import replace
from typing import Self, cast

from rlsim.algorithms.policy_gradient.rollout import RolloutBuffer
from rlsim.core.explanation import Explanation
from rlsim.core.progress import NEVER, Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.runs.linear.weights import same_features
from rlsim.runs.options import SavedRun
from rlsim.runs.policy_gradient.batch import PolicyBatch, PreferenceBatch
from rlsim.runs.policy_gradient.value_curve import value_curve
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.runs.tabular.approximate_run import ApproximateRun
from rlsim.runs.tabular.episode_run import EpisodeRun

# How the names of the stores begin, for each part that a change can reset.
_WEIGHTS, _OPTIMIZERS = ("actor-", "critic-"), ("actor-optimizer", "critic-optimizer")

_BLIND_CRITIC = "The critic cannot tell the states apart, so its TD errors can mislead the actor. Try REINFORCE."


class PreferenceRun(EpisodeRun):
    batch_class = PreferenceBatch


class PolicyRun(ApproximateRun):
    batch_class = PolicyBatch
    moves_kept = 2_048
    _batch: PolicyBatch

    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        """Other features or layers start the weights afresh, and another optimizer starts its own memory."""
        if not same_weights(self.setup, setup):
            return _WEIGHTS
        old, new = (getattr(each.choice.parameters, "optimizer", "") for each in (self.setup, setup))
        return () if old == new else _OPTIMIZERS

    def snapshot(self) -> Snapshot:
        return replace(super().snapshot(), networks=self._batch.networks())

    def curves(self) -> dict[str, LearningCurve]:
        if not (self._measured and self._batch.has_one_probability):
            return super().curves()
        self._refresh()
        return {"value-by-chance": value_curve(self.setup, self._run.agent.policy)} | super().curves()

    @property
    def _generalises(self) -> bool:
        return not self._batch.settings.is_table

    def _explain(self) -> Explanation | None:
        explanation = super()._explain()
        if explanation and self.last_update.tick != self.progress.ticks:
            return replace(explanation, note=self._batch.learner.move_note(self._run.agent))
        return explanation

    def _message(self) -> str:
        is_misled = self._learner.name == "actor-critic" and self._batch.has_one_probability and self.mdp.live.sum() > 1
        return f"{super()._message()} {_BLIND_CRITIC}".strip() if is_misled else super()._message()

    def _divergence(self) -> str:
        return f"The weights diverged at step {self.progress.steps:,}. Try smaller step sizes, such as auto."

    def _can_continue_in(self, other: Self) -> bool:
        """Stored steps are learned from only with the same weights, and in buffers of the same size."""
        return self._buffers_fit(other) and same_weights(self.setup, other.setup) and super()._can_continue_in(other)

    def _adjust_to_edit(self, earlier: Self) -> None:
        super()._adjust_to_edit(earlier)
        self._batch.run_state.agent.extra.features.slots["key"] = 0


class RolloutRun(PolicyRun):
    """PPO and GRPO, whose two phases take turns. The first ends with the advantages."""

    @property
    def counts(self) -> RunCounts:
        phases = 2 * int(self._rollout.counts.rounds) - bool(self.progress.updates_due)
        return super().counts._replace(phases=phases)

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        while until.phases < NEVER:
            end = int(self.progress.ticks) + (self._fewest_ticks_left() if self.counts.phases < until.phases else 0)
            stop = super().advance(until._replace(ticks=min(until.ticks, end)), watch)
            if stop is not StopReason.REACHED or self.progress.ticks < end or self.counts.phases >= until.phases:
                return stop
        return super().advance(until, watch)

    def snapshot(self) -> Snapshot:
        return replace(super().snapshot(), phase=self._learner.phases[self.counts.phases % 2])

    @property
    def _rollout(self) -> RolloutBuffer:
        return cast(RolloutBuffer, self._run.agent.extra.own)

    def _fewest_ticks_left(self) -> int:
        """In this phase. Each step of PPO's rollout takes one, and each episode of GRPO's group takes at least one."""
        counts = self._rollout.counts
        done = counts.responses if self._learner.whole_episodes else counts.stored
        return int(self.progress.updates_due or len(self._rollout.details) - done)

    def _resume_counts(self, counts: RunCounts) -> None:
        super()._resume_counts(counts)
        self._rollout.counts.rounds = (counts.phases + 1) // 2


def policy_outgrown(saved: SavedRun, old: RunSetup, new: RunSetup) -> bool:
    """Whether a saved run holds a policy's weights that no longer fit the new setup."""
    return any(name.startswith(_WEIGHTS) for name in saved.tables) and not same_weights(old, new)


def same_weights(old: RunSetup, new: RunSetup) -> bool:
    """Whether weights that were learned under one setup mean the same under the other."""
    before, after = (setup.choice.parameters.model_dump() for setup in (old, new))
    is_table = before["features"] == "one-hot" and before["hidden"] == "none"
    same_actions = is_table or old.problem.dynamics.action_names == new.problem.dynamics.action_names
    return same_features(old, new) and before["hidden"] == after["hidden"] and same_actions
