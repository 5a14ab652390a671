"""One run of a learner."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np

from rlsim.algorithms.engine.agent import GIVEN, NONE
from rlsim.algorithms.engine.episode_loop import MEASURES, LoopOptions
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Flags, Floats, Record
from rlsim.core.errors import InputError, error_location
from rlsim.core.explanation import Explanation
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.policies import greedy_actions
from rlsim.numerics.nested_arrays import row
from rlsim.runs.binned_log import BINS, capacity_at, merge_bins, shift_at
from rlsim.runs.continuous.ring import ObservationNames, with_observations
from rlsim.runs.metrics import action_gaps, has_no_totals, logged_curves
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import AgentMove, LearningCurve, Snapshot
from rlsim.runs.tabular.kernel_run import KernelRun, pausing_state, repair_tables
from rlsim.runs.tabular.run_batch import UNWATCHED, LogSizes, RunBatch, learned_tables
from rlsim.worlds.changes import changes_of

_MOVES_SHOWN = 256
_MOVE_FIELDS = "episode", "state", "pair", "outcome", "reward", "next_state", "terminated", "truncated"


class EpisodeRun(KernelRun):
    batch_class = RunBatch
    moves_kept = _MOVES_SHOWN  # a power of two; a run whose history is recorded must pause this often

    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        """A run that is not `measured` keeps no curves, and so never needs the exact answer."""
        self._measured = measured
        gap = action_gaps(setup.problem) if measured else np.zeros((1, 0))
        log_sizes = LogSizes(self.moves_kept, BINS, len(MEASURES) * measured, gap)
        self._batch = batch = self.batch_class(setup, np.array([setup.options.seed]), log_sizes)
        batch.is_alone = True
        super().__init__(setup, batch.allocator, batch.run_state)
        self._learner, self._run = batch.learner, row(batch.run_state, 0)
        self.progress, self.last_update = self._run.agent.progress, self._run.agent.last_update
        # Where episodes never end, a curve by episode would get a point only at each time limit.
        self._by_step = not self.mdp.can_end
        if isinstance(self.mdp.states, ObservationNames):
            self.mdp.states.ring = self._run.agent.observations
        self.advance(RunLimit(ticks=0), Breakpoints())

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        return self._through_changes(until, partial(self._advance_in_stage, watch=watch))

    def advance_into(self, sums: Floats, until: RunLimit, options: LoopOptions) -> StopReason:
        """Advance, and add one measure to `sums` in place of the run's own curves."""

        def in_stage(limit: RunLimit) -> StopReason:
            self._run.log[:] = 0
            self._batch.advance(limit, options)
            sums[:] += self._run.log[:, options.measure]
            self.stop = StopReason(self._batch.stops[0])
            return self.stop

        return self._through_changes(until, in_stage)

    def change(self, setup: RunSetup) -> None:
        """An edited world goes on with the timed changes that the run has passed."""
        super().change(setup if setup.stage else setup.at_step(self.counts.steps))

    def _through_changes(self, until: RunLimit, advance: Callable[[RunLimit], StopReason]) -> StopReason:
        """A timed change is an edit, made just before the next move. So where the run pauses makes no difference."""
        while (step := self.setup.next_change) < until.steps:
            stop, now = advance(until._replace(steps=step)), self.counts
            if (
                stop is not StopReason.REACHED
                or now.ticks >= until.ticks
                or now.steps >= until.steps
                or now.episodes >= until.episodes
            ):
                return stop
            self._make_due_changes()
        return advance(until)

    def _make_due_changes(self) -> None:
        if (due := self.setup.at_step(self.counts.steps + 1)).stage > self.setup.stage:
            with error_location(changes_of(due.subject)[due.stage - 1].title):
                self.change(due)

    def _advance_in_stage(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        unit = "steps" if self._by_step else "episodes"
        were_best = self._best_actions() if watch.pause_on_policy_change else UNWATCHED

        def loop(limit: RunLimit, log_shift: int) -> int:
            options = LoopOptions(self._by_step, log_shift=log_shift, watched=pausing_state(watch))
            self._batch.advance(limit, options, were_best)
            return int(self._batch.stops[0])

        return self._advance_logging(loop, until, unit, self._run.log)

    def drive(self, action: str, state: str | None) -> None:
        if self.setup.options.experience:
            raise InputError("this run replays typed experience. Clear that to move the agent yourself.")
        self._make_due_changes()
        start = (
            self.mdp.state_named(state) if state is not None and self.progress.time == 0 else int(self.progress.state)
        )
        pair = self.mdp.pair_named(start, action)
        self.progress.state, self.progress.pair, self.progress.choice_kind = start, pair, GIVEN
        if self._awaits_action:
            self._step(1).next_pair = pair

    def saved(self) -> SavedRun:
        self._refresh()
        return super().saved()

    def snapshot(self) -> Snapshot:
        self._refresh()
        typed_steps, progress = self._batch.config.typed_steps, self.progress
        upcoming = (
            int(typed_steps["state"][progress.typed]) if progress.typed < len(typed_steps) else int(progress.state)
        )
        snapshot = Snapshot(
            self.setup.drifted(self._run.walk.copy()) if len(self._run.walk) else self.setup,
            self.counts,
            self.stop,
            self._message(),
            self.explanation(),
            tables=None if self._batch.simulator else learned_tables(self._batch),
            settings=self._batch.settings,
            function=self._batch.function(),
            moves=self._moves(),
            agent=upcoming if progress.time > 0 else None,
            upcoming=upcoming,
        )
        return with_observations(snapshot, self._run.agent) if self._batch.simulator else snapshot

    def steps_since(self, count: int) -> Record:
        """The steps after the first `count`. Only the latest few hundred are kept."""
        return self._batch.run_state.moves[0].take(np.arange(count, self.progress.steps) % self.moves_kept)

    def curves(self) -> dict[str, LearningCurve]:
        return logged_curves(self.setup, self._run.log, self._logged, self._by_step, len(self._run.gap) > 0)

    @property
    def _logged(self) -> int:
        return int(self.progress.steps if self._by_step else self.progress.episodes)

    @property
    def _awaits_action(self) -> bool:
        return bool(self._learner.needs_next_action and self.progress.time > 0 and self._step(1).next_pair == NONE)

    def _refresh(self) -> None:
        self._batch.refresh()

    def _step(self, back: int) -> Record:
        return self._run.moves[(self.progress.steps - back) % self.moves_kept]

    def _moves(self) -> tuple[AgentMove, ...]:
        numbers = np.arange(
            max(self.progress.first_valid_step, self.progress.steps - _MOVES_SHOWN), self.progress.steps
        )
        steps = self._batch.run_state.moves[0, numbers % self.moves_kept]
        return tuple(map(AgentMove, numbers.tolist(), *(steps[field].tolist() for field in _MOVE_FIELDS)))

    def _best_actions(self) -> Flags:
        agent = self._run.agent
        return greedy_actions(self.mdp, agent.q if len(agent.q) else agent.policy)

    def _explain(self) -> Explanation | None:
        progress, learner = self.progress, self._learner
        if progress.steps == progress.first_valid_step or self.stop is StopReason.DIVERGED:
            return None
        record = UpdateRecord(self.mdp, self._run.agent, self._step(1))
        if self.last_update.tick == progress.ticks:
            return learner.explain(record)
        if not self._awaits_action:
            return Explanation(record.move(), learner.move_line)
        if self.last_update.tick == progress.ticks - 1 and record.step.time > 0:
            # The action just given completed that update.
            return learner.explain(UpdateRecord(self.mdp, self._run.agent, self._step(2)))
        return Explanation(f"{record.move()} The update waits for the next action.", learner.move_line)

    def _message(self) -> str:
        progress, said = self.progress, []
        if self.stop is StopReason.DIVERGED:
            said.append(self._divergence())
        if self.stop is StopReason.EXHAUSTED:
            said.append("The typed experience is used up.")
        for change in changes_of(self.setup.subject)[: self.setup.stage][-1:]:
            said.append(f"The world changed after step {change.at_step:,}.")
        if progress.cut and self._by_step and not self.setup.options.experience:
            longest = count_phrase(self._batch.config.longest_episode, "step")
            said.append(f"This world has no end, so episodes are cut at {longest}.")
        elif progress.cut:
            verb = "was" if progress.cut == 1 else "were"
            said.append(f"{progress.cut:,} of {progress.episodes:,} episodes {verb} cut short.")
        if has_no_totals(self.setup) and progress.steps and not self._learner.differential:
            said.append("With γ = 1 and no end, its values may grow for ever. Lower γ, or use differential-sarsa.")
        if progress.cut and self._learner.whole_episodes and not self._learner.bootstraps_when_cut:
            said.append("The returns of a cut episode leave out all that would have followed.")
        return " ".join(filter(None, [*said, self._learner.caveat(self._run.agent)]))

    def _divergence(self) -> str:
        return f"The values diverged at step {self.progress.steps:,}. Try a smaller step size, or smaller rewards."

    def _new_run(self, setup: RunSetup) -> Self:
        return type(self)(setup, self._measured)

    def _can_continue_in(self, other: Self) -> bool:
        mine, theirs = self._batch.config, other._batch.config
        same_experience = self.setup.options.experience == other.setup.options.experience
        return same_experience and mine.longest_episode == theirs.longest_episode

    def _resume_counts(self, counts: RunCounts) -> None:
        super()._resume_counts(counts)
        self.progress.first_valid_step, self.progress.state = counts.steps, NONE
        agent = self._run.agent
        repair_tables(
            self.mdp, agent.values, agent.policy if self._learner.learns is LearnedTable.POLICY else np.zeros(0)
        )

    def _adjust_to_edit(self, earlier: Self) -> None:
        progress, before = self.progress, earlier.setup.options.experience
        if self.setup.options.experience[: len(before)] == before:
            progress.typed = earlier.progress.typed
        if self.mdp is not earlier.mdp and not self._batch.simulator:
            self._batch.run_state.moves["outcome"][:] = self._kept_outcomes(earlier)
        if progress.time == 0 and progress.pair == NONE and not self._starts_alike(earlier):
            progress.state = NONE
        if self._by_step != earlier._by_step:
            self._run.log[:] = 0
            self._run.log[: -(-self._logged >> shift_at(self._logged))] = np.nan
        if progress.time == 0 < earlier.progress.time:
            self._cut_episode(earlier)

    def _kept_outcomes(self, earlier: Self) -> Record:
        """Outcomes keep their numbers only if the edit left each one in place."""
        mine, theirs = self.mdp.table, earlier.mdp.table
        alike = np.array_equal(mine.first_outcome, theirs.first_outcome) and np.array_equal(
            mine.next_state, theirs.next_state
        )
        return self._batch.run_state.moves["outcome"] if alike else NONE

    def _starts_alike(self, earlier: Self) -> bool:
        mine, theirs = self._batch.config, earlier._batch.config
        return np.array_equal(mine.starts, theirs.starts) and np.array_equal(mine.physics, theirs.physics)

    def _cut_episode(self, earlier: Self) -> None:
        count = self._logged
        self.progress.episodes += 1
        self.progress.cut += 1
        if self._measured and not self._by_step:
            self._run.log[count >> shift_at(count)] += earlier._run.totals
            if self._logged == capacity_at(count):
                merge_bins(self._run.log)
