"""One run of a learner."""

from typing import Self

import numpy as np

from rlsim.algorithms.engine.agent import GIVEN, NONE
from rlsim.algorithms.engine.episode_loop import MEASURES, LoopOptions
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Flags, Record
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.policies import greedy_actions
from rlsim.numerics.nested_arrays import row
from rlsim.runs.binned_log import BINS, capacity_at, merge_bins, shift_at
from rlsim.runs.metrics import action_gaps, logged_curves
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import AgentMove, LearningCurve, Snapshot
from rlsim.runs.tabular.kernel_run import KernelRun, pausing_state, repair_tables
from rlsim.runs.tabular.learned_tables import learned_tables
from rlsim.runs.tabular.run_batch import UNWATCHED, LogSizes, RunBatch

_MOVES_KEPT = 256


class EpisodeRun(KernelRun):
    _cohort_kind = RunBatch

    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        """One that is not `measured` keeps no curves, and so never needs the exact answer."""
        self._measured = measured
        gap = action_gaps(setup.problem) if measured else np.zeros((1, 0))
        recording = LogSizes(_MOVES_KEPT, BINS, len(MEASURES) * measured, gap)
        self._batch = batch = self._cohort_kind(setup, np.array([setup.options.seed]), recording)
        super().__init__(setup, batch.blank, batch.memory)
        self._learner, self._run = batch.learner, row(batch.memory, 0)
        self.now, self.last = self._run.agent.now, self._run.agent.last
        # Where episodes never end, a curve by episode would get a point only at each cut.
        self._by_step = not self.mdp.can_end
        self.advance(RunLimit(ticks=0), Breakpoints())

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        unit = "steps" if self._by_step else "episodes"
        were_best = self._best_actions() if watch.pause_on_policy_change else UNWATCHED

        def loop(limit: RunLimit, log_shift: int) -> int:
            orders = LoopOptions(self._by_step, log_shift=log_shift, watched=pausing_state(watch))
            self._batch.advance(limit, orders, were_best)
            return int(self._batch.stops[0])

        return self._advance_logging(loop, until, unit, self._run.log)

    def drive(self, action: str, state: str | None) -> None:
        if self.setup.options.experience:
            raise InputError("this run replays typed experience. Clear that to drive the agent yourself.")
        start = self.mdp.state_named(state) if state is not None and self.now.time == 0 else int(self.now.state)
        pair = self.mdp.pair_named(start, action)
        self.now.state, self.now.pair, self.now.choice_kind = start, pair, GIVEN
        if self._awaits_action:
            self._step(1).next_pair = pair

    def snapshot(self) -> Snapshot:
        script, now = self._batch.course.script, self.now
        upcoming = int(script["state"][now.typed]) if now.typed < len(script) else int(now.state)
        return Snapshot(
            self.setup,
            self.counts,
            self.stop,
            self._message(),
            self.explanation(),
            tables=learned_tables(self._batch),
            moves=self._moves(),
            agent=upcoming if now.time > 0 else None,
            upcoming=upcoming,
        )

    def curves(self) -> dict[str, LearningCurve]:
        return logged_curves(self.setup, self._run.log, self._logged, self._by_step, len(self._run.gap) > 0)

    @property
    def _logged(self) -> int:
        return int(self.now.steps if self._by_step else self.now.episodes)

    @property
    def _awaits_action(self) -> bool:
        return bool(self._learner.needs_next_action and self.now.time > 0 and self._step(1).next_pair == NONE)

    def _step(self, back: int) -> Record:
        return self._run.moves[(self.now.steps - back) % _MOVES_KEPT]

    def _moves(self) -> tuple[AgentMove, ...]:
        numbers = np.arange(max(self.now.forgotten, self.now.steps - _MOVES_KEPT), self.now.steps)
        steps = self._batch.memory.moves[0, numbers % _MOVES_KEPT]
        return tuple(map(AgentMove, numbers.tolist(), *(steps[field].tolist() for field in AgentMove._fields[1:])))

    def _best_actions(self) -> Flags:
        agent = self._run.agent
        return greedy_actions(self.mdp, agent.q if len(agent.q) else agent.policy)

    def _explain(self) -> Explanation | None:
        now, learner = self.now, self._learner
        if now.steps == now.forgotten or self.stop is StopReason.DIVERGED:
            return None
        record = UpdateRecord(self.mdp, self._run.agent, self._step(1))
        if self.last.tick == now.ticks:
            return learner.explain(record)
        if not self._awaits_action:
            return Explanation(record.move(), learner.move_line)
        if self.last.tick == now.ticks - 1 and record.step.time > 0:  # the action just given completed that update
            return learner.explain(UpdateRecord(self.mdp, self._run.agent, self._step(2)))
        return Explanation(f"{record.move()} The update waits for the next action.", learner.move_line)

    def _message(self) -> str:
        now, said = self.now, []
        if self.stop is StopReason.DIVERGED:
            said.append(f"The values diverged at step {now.steps:,}. Try a smaller step size, or smaller rewards.")
        if self.stop is StopReason.EXHAUSTED:
            said.append("The typed experience is used up.")
        if now.cut and self._by_step and not self.setup.options.experience:
            longest = count_phrase(self._batch.course.longest_episode, "step")
            said.append(f"This world has no end, so episodes are cut at {longest}.")
        elif now.cut:
            said.append(f"{now.cut:,} of {now.episodes:,} episodes {'was' if now.cut == 1 else 'were'} cut short.")
        if now.cut and self._learner.whole_episodes:
            said.append("The returns of a cut episode leave out all that would have followed.")
        return " ".join(said)

    def _blank(self, setup: RunSetup) -> Self:
        return type(self)(setup, self._measured)

    def _same_course(self, other: Self) -> bool:
        mine, theirs = self._batch.course, other._batch.course
        same_script = self.setup.options.experience == other.setup.options.experience
        return same_script and mine.longest_episode == theirs.longest_episode

    def _take_up(self, counts: RunCounts) -> None:
        super()._take_up(counts)
        self.now.forgotten, self.now.state = counts.steps, NONE
        agent = self._run.agent
        repair_tables(
            self.mdp, agent.values, agent.policy if self._learner.learns is LearnedTable.POLICY else np.zeros(0)
        )

    def _follow(self, earlier: Self) -> None:
        now, before = self.now, earlier.setup.options.experience
        if self.setup.options.experience[: len(before)] == before:
            now.typed = earlier.now.typed
        if self.mdp is not earlier.mdp:
            self._batch.memory.moves["outcome"][:] = self._kept_outcomes(earlier)
        if now.time == 0 and now.pair == NONE and not self._starts_alike(earlier):
            now.state = NONE
        if self._by_step != earlier._by_step:
            self._run.log[:] = 0
            self._run.log[: -(-self._logged >> shift_at(self._logged))] = np.nan
        if now.time == 0 < earlier.now.time:
            self._cut_episode(earlier)

    def _kept_outcomes(self, earlier: Self) -> Record:
        """Outcomes keep their numbers only if the edit left each one in place."""
        mine, theirs = self.mdp.table, earlier.mdp.table
        alike = np.array_equal(mine.first_outcome, theirs.first_outcome) and np.array_equal(
            mine.next_state, theirs.next_state
        )
        return self._batch.memory.moves["outcome"] if alike else NONE

    def _starts_alike(self, earlier: Self) -> bool:
        return np.array_equal(self._batch.course.starts, earlier._batch.course.starts)

    def _cut_episode(self, earlier: Self) -> None:
        count = self._logged
        self.now.episodes += 1
        self.now.cut += 1
        if self._measured and not self._by_step:
            self._run.log[count >> shift_at(count)] += earlier._run.tally
            if self._logged == capacity_at(count):
                merge_bins(self._run.log)
