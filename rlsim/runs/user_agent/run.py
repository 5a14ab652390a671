"""Runs of a student's agent. Their arrays are kept here like any learner's, and sent to a child process to advance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator, ArrayKind
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.algorithms.user_agent.learner import UserLearner
from rlsim.algorithms.user_agent.messages import SETTINGS, Arrays
from rlsim.algorithms.user_agent.process_pool import RemoteAgents
from rlsim.algorithms.user_agent.signature import keywords_of
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER, Breakpoints, RunLimit, StopReason
from rlsim.mdp.table import MDP
from rlsim.numerics.nested_arrays import named_arrays
from rlsim.runs.linear.weights import outdated_weights
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.tabular.episode_run import EpisodeRun
from rlsim.runs.tabular.run_batch import RunBatch
from rlsim.runs.tabular.transfer import same_layout
from rlsim.runs.user_agent.function import CELLS_DRAWN, CELLS_EXPORTED, AgentFunction, estimates
from rlsim.worlds.changes import changes_of

Actions = dict[str, list[str]]  # by state


class UserAgentBatch(RunBatch):
    learner: UserLearner
    group: RemoteAgents | None = None  # the student's objects, made when they are first needed
    offered: Actions | None = None  # what they were given as `actions`
    failure = ""  # after one, the objects may be half way through an update, and are never used again
    _stale = True  # whether their tables may differ from ours

    @cached_property
    def estimator(self) -> AgentFunction | None:
        """In a continuous world, it takes the place of the table."""
        return AgentFunction(self.learner, self.setup.choice.parameters, self.simulator) if self.simulator else None

    @property
    def table(self) -> Floats:
        """What each run has learned, as of the last `refresh`."""
        return self.run_state.agent.q if self.learner.signature.acts else self.run_state.agent.values

    def _run_loop(self, until: RunLimit, options: LoopOptions, were_best: Flags) -> None:
        if until.ticks == 0:  # this only draws the first state, and does not call the student's code
            super()._run_loop(until, options, were_best)
            return
        arrays = self._arrays(given=False) | {"stops": self.stops, "were_best": were_best}
        asked = {"learn_takes": self.learner.signature.learn_takes, "until": list(map(int, until)), "options": options}
        changed = self._ask("advance", arrays, world=self._world, cut_at=self.config.last_step or NEVER, **asked)
        for name, array in changed.items():
            arrays[name][...] = array
        self._stale = True

    def refresh(self) -> None:
        if self._stale and self.estimator:
            self.estimator.read(self._ask)
        elif self._stale:
            self.table[...] = self._ask("read", {}, size=self.table.shape[1])["table"]
        self._stale = False

    def function(self) -> LinearFunction | None:
        return self.estimator.function() if self.estimator else None

    def choices_at(self, points: Floats) -> tuple[Floats, Ints]:
        """In a continuous world: its action values at these points, and the action that `act` chooses at each."""
        q = estimates(self._ask, points)
        return q, self._ask("poll_continuous", {"points": points})["pairs"] % q.shape[1]

    def teach(self, moves: Floats, points: Floats) -> Floats:
        """In a continuous world: its estimates [move, point, action] after it has learned from each move."""
        arrays = {"moves": moves, "points": points}
        return self._ask("teach", arrays, learn_takes=self.learner.signature.learn_takes)["estimates"]

    def poll(self, states: Ints, table: Floats, given: Flags) -> Ints:
        """The pairs that `act` chooses in these states, while the `given` entries of its table are those of `table`."""
        return self._ask("poll", {"states": states, "table": table, "given": given})["pairs"]

    def adopt(self, earlier: "UserAgentBatch") -> None:
        """Go on with the objects of another stage of this world, whose states are numbered differently."""
        assert earlier.group
        self.group, self.offered = RemoteAgents(earlier.group.process), earlier.offered
        self._ask("renumber", {}, original=earlier.group.number, actions=_actions_of(self.mdp), offered=self.offered)

    @cached_property
    def actions_in_all_stages(self) -> Actions:
        """The states of every stage of the world, so that one object can live through its timed changes.

        If a change gives a state other actions, no one dict is true throughout, and these are the present stage's.
        """
        merged: Actions = {}
        for step in 0, *(change.at_step + 1 for change in changes_of(self.setup.subject)):
            for state, actions in _actions_of(self.setup.at_step(step).problem.mdp).items():
                merged[state] = merged.get(state) or actions
                if actions and actions != merged[state]:
                    return _actions_of(self.mdp)
        return merged

    @cached_property
    def _world(self) -> Arrays:
        config = {name: np.asarray(part) for name, part in self.config._asdict().items()}
        return self.mdp.table._asdict() | config | self._arrays(given=True)

    def _arrays(self, given: bool) -> dict[str, Any]:
        named = named_arrays(self.run_state, "run_state")
        return {name: array for name, array in named if (self.allocator.kind(array) is ArrayKind.GIVEN) == given}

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
        mdp, signature, agent, options = self.mdp, self.learner.signature, self.run_state.agent, self.setup.options
        recipe: dict[str, Any] = {
            "seeds": self.allocator.seeds.tolist(),
            "keywords": keywords_of(self.setup.choice.parameters, signature),
            "acts": signature.acts,
            "gamma": mdp.gamma,
            "init_takes": signature.init_takes,
        }
        group = self.learner.program.new_group()
        if self.estimator:
            group.ask("create_continuous", {"weights": self.estimator.weights}, **self.estimator.recipe(), **recipe)
            return group
        given = (agent.pair_visits if signature.acts else agent.visits) > 0
        for name, typed in (options.q if signature.acts else options.values).items():
            state = mdp.state_named(name)
            given[:, [mdp.pair_named(state, action) for action in typed] if isinstance(typed, dict) else state] = True
        self.offered = self.actions_in_all_stages
        recipe |= {"actions": _actions_of(mdp), "offered": self.offered}
        group.ask("create", {"table": self.table, "given": given}, **recipe)
        return group

    def _agent(self, allocator: Allocator, initial: float) -> AgentState[Any]:
        """The loop needs only γ, and would be compiled anew for each set of parameters."""
        agent = super()._agent(allocator, initial)
        return agent._replace(settings=allocator.given(np.array([(self.mdp.gamma,)], SETTINGS)))


def _actions_of(mdp: MDP) -> Actions:
    return {name: mdp.actions_of(state) for state, name in enumerate(mdp.states)}


@dataclass(frozen=True, eq=False)
class _UserAgentCheckpoint(Checkpoint):
    kept: RemoteAgents | str  # a copy of the student's object, or why there is none
    offered: Actions | None


class UserAgentRun(EpisodeRun):
    batch_class = UserAgentBatch
    _batch: UserAgentBatch

    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        super().__init__(setup, measured)
        if estimator := self._batch.estimator:
            estimator.cells = CELLS_DRAWN if measured else CELLS_EXPORTED
            self._stores = {**self._stores, "weights": (ArrayKind.KEPT, estimator.weights)}

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        if watch.pause_on_policy_change:
            self._batch.refresh()
        return super().advance(until, watch)

    def snapshot(self) -> Snapshot:
        snapshot = super().snapshot()
        message = f"{snapshot.message} {self._batch.estimator.caveat if self._batch.estimator else ''}".strip()
        return replace(snapshot, message=self._batch.failure.partition("\n")[0] or message)

    def checkpoint(self) -> Checkpoint:
        self._refresh()
        try:
            kept: RemoteAgents | str = self._batch.failure or cast(RemoteAgents, self._batch.group).copy()
        except InputError as error:  # this run can still go on, though not come back here
            kept = str(error)
        size = 0 if isinstance(kept, str) else kept.size
        arrays = super().checkpoint().arrays
        return _UserAgentCheckpoint(self.setup, self.counts, arrays, kept, self._batch.offered, elsewhere=size)

    def restore(self, checkpoint: Checkpoint) -> None:
        assert isinstance(checkpoint, _UserAgentCheckpoint)
        if isinstance(checkpoint.kept, str):
            raise InputError(checkpoint.kept)
        group = checkpoint.kept.copy()
        super().restore(checkpoint)
        self._batch.group, self._batch.offered = group, checkpoint.offered

    def change(self, setup: RunSetup) -> None:
        self._refresh()
        super().change(setup)

    def _outdated_stores(self, setup: RunSetup) -> tuple[str, ...]:
        return outdated_weights(self.setup, setup)

    def packed(self) -> None:
        """The student's object may hold more than its table, so the tables alone cannot continue this run."""

    def _refresh(self) -> None:
        """After a failure, the last table that was read stays on screen."""
        if not self._batch.failure:
            self._batch.refresh()

    def _adjust_to_edit(self, earlier: Self) -> None:
        """Keep the student's object if its arguments are unchanged. Otherwise make a new one, and give it the table."""
        super()._adjust_to_edit(earlier)
        made_alike = self.setup.choice == earlier.setup.choice and self.mdp.gamma == earlier.mdp.gamma
        if (mine := self._batch.estimator) and (theirs := earlier._batch.estimator):
            made_alike &= mine.recipe() == theirs.recipe()
        batch, before = self._batch, earlier._batch
        is_next_stage = self.setup.stage > earlier.setup.stage and not batch.estimator and not before.failure
        if made_alike and same_layout(earlier.mdp, self.mdp) and self._can_continue_in(earlier):
            batch.group, batch.offered, batch.failure = before.group, before.offered, before.failure
        elif made_alike and is_next_stage and before.offered == batch.actions_in_all_stages:
            batch.adopt(before)
        else:
            batch.refresh()  # so that a refusal comes while it still changes nothing
