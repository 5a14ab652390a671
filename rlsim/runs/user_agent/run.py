"""Runs of a student's agent. Their arrays live here as any learner's do, and visit a child process to advance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator, ArrayKind
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.user_agent.learner import UserLearner
from rlsim.algorithms.user_agent.messages import SETTINGS, Arrays
from rlsim.algorithms.user_agent.process_pool import RemoteAgents
from rlsim.algorithms.user_agent.signature import keywords_of
from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.numerics.nested_arrays import named_arrays
from rlsim.runs.options import SavedRun
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.tabular.episode_run import EpisodeRun
from rlsim.runs.tabular.run_batch import UNWATCHED, RunBatch
from rlsim.runs.tabular.transfer import same_layout


class UserAgentBatch(RunBatch):
    learner: UserLearner
    group: RemoteAgents | None = None  # the student's objects, made when they are first needed
    failure = ""  # after which they may be half way through an update, and so are never asked again
    _stale = True  # whether their tables may differ from ours

    @property
    def table(self) -> Floats:
        """What each run has learned, as of the last `refresh`."""
        return self.memory.agent.q if self.learner.outline.acts else self.memory.agent.values

    def advance(self, until: RunLimit, orders: LoopOptions, were_best: Flags = UNWATCHED) -> None:
        if until.ticks == 0:  # this only draws the first state, and calls no hook
            super().advance(until, orders)
            return
        arrays = self._arrays(given=False) | {"stops": self.stops, "were_best": were_best}
        asked = {"learn_takes": self.learner.outline.learn_takes, "until": list(map(int, until)), "orders": orders}
        changed = self._ask("advance", arrays, world=self._world, **asked)
        for name, array in changed.items():
            arrays[name][...] = array
        self._stale = True

    def refresh(self) -> None:
        if self._stale:
            self.table[...] = self._ask("read", {}, size=self.table.shape[1])["table"]
            self._stale = False

    @cached_property
    def _world(self) -> Arrays:
        course = {name: np.asarray(part) for name, part in self.course._asdict().items()}
        return self.mdp.table._asdict() | course | self._arrays(given=True)

    def _arrays(self, given: bool) -> dict[str, Any]:
        named = named_arrays(self.memory, "memory")
        return {name: array for name, array in named if (self.blank.span(array) is ArrayKind.GIVEN) == given}

    def _ask(self, request: str, arrays: Arrays, **message: Any) -> Arrays:
        if self.failure:
            raise InputError(self.failure)
        try:
            self.group = self.group or self._create()
            return self.group.ask(request, arrays, **message)
        except InputError as error:
            self.failure = str(error)
            raise

    def _create(self) -> RemoteAgents:
        """New objects, whose tables are given all that is typed, saved or carried over from before an edit."""
        mdp, outline, agent, options = self.mdp, self.learner.outline, self.memory.agent, self.setup.options
        given = (agent.pair_visits if outline.acts else agent.visits) > 0
        for name, typed in (options.q if outline.acts else options.values).items():
            state = mdp.state_named(name)
            given[:, [mdp.pair_named(state, action) for action in typed] if isinstance(typed, dict) else state] = True
        group = self.learner.program.new_group()
        group.ask(
            "create",
            {"table": self.table, "given": given},
            actions={name: mdp.actions_of(state) for state, name in enumerate(mdp.states)},
            seeds=self.blank.seeds.tolist(),
            keywords=keywords_of(self.setup.choice.parameters),
            acts=outline.acts,
            gamma=mdp.gamma,
            init_takes=outline.init_takes,
        )
        return group

    def _agent(self, blank: Allocator, initial: float) -> AgentState[Any]:
        """The loop needs only γ, and would be compiled anew for each set of parameters."""
        return super()._agent(blank, initial)._replace(settings=blank.given(np.array([(self.mdp.gamma,)], SETTINGS)))


@dataclass(frozen=True, eq=False)
class _UserAgentCheckpoint(Checkpoint):
    kept: RemoteAgents | str  # a copy of the student's object, or why there is none


class UserAgentRun(EpisodeRun):
    _cohort_kind = UserAgentBatch
    _batch: UserAgentBatch

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        if watch.pause_on_policy_change:
            self._batch.refresh()
        return super().advance(until, watch)

    def snapshot(self) -> Snapshot:
        self._refresh()
        snapshot = super().snapshot()
        return replace(snapshot, message=self._batch.failure.partition("\n")[0] or snapshot.message)

    def checkpoint(self) -> Checkpoint:
        self._refresh()
        try:
            kept: RemoteAgents | str = self._batch.failure or cast(RemoteAgents, self._batch.group).copy()
        except InputError as error:  # this run can still go on, though not come back here
            kept = str(error)
        size = 0 if isinstance(kept, str) else kept.size
        return _UserAgentCheckpoint(self.setup, self.counts, super().checkpoint().arrays, kept, elsewhere=size)

    def restore(self, checkpoint: Checkpoint) -> None:
        kept = cast(_UserAgentCheckpoint, checkpoint).kept
        if isinstance(kept, str):
            raise InputError(kept)
        group = kept.copy()
        super().restore(checkpoint)
        self._batch.group = group

    def change(self, setup: RunSetup) -> None:
        self._refresh()
        super().change(setup)

    def saved(self) -> SavedRun:
        self._refresh()
        return super().saved()

    def packed(self) -> None:
        """The student's object may have learned more than its table."""

    def _refresh(self) -> None:
        """After a failure, what was last seen stays on show."""
        if not self._batch.failure:
            self._batch.refresh()

    def _follow(self, earlier: Self) -> None:
        """The very object goes on if all that it was made with still holds. Otherwise a new one takes its table."""
        super()._follow(earlier)
        made_alike = self.setup.choice == earlier.setup.choice and self.mdp.gamma == earlier.mdp.gamma
        if made_alike and same_layout(earlier.mdp, self.mdp) and self._same_course(earlier):
            self._batch.group, self._batch.failure = earlier._batch.group, earlier._batch.failure
        else:
            self._batch.refresh()  # so that a refusal comes while it still changes nothing


def batch_class(setup: RunSetup) -> type[RunBatch]:
    return UserAgentBatch if isinstance(setup.choice.algorithm, UserLearner) else RunBatch
