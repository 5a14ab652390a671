"""An algorithm that learns from experience, in the episode loop."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from rlsim.algorithms.bandit.action_values import needs_a_bandit
from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_loop import Act, EpisodeLoop, Observe, Update, episode_loop, one_update
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table


class LearnedTable(Enum):
    VALUES = auto()  # of a given policy
    Q = auto()
    POLICY = auto()  # and state values, to judge its actions by


class NoExtraState(NamedTuple):
    """The `own` memory of a learner that needs none."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Learner(WorldAlgorithm):
    run: str = "rlsim.runs.tabular.episode_run:EpisodeRun"
    from_experience: bool = True
    act: Act
    observe: Observe = one_update
    update: Update
    explain: Callable[[UpdateRecord], Explanation]
    move_line: int  # the line of pseudocode for a move that brings no update
    learns: LearnedTable = LearnedTable.Q
    allocate: Callable[[Allocator, Any], Any] = lambda blank, parameters: NoExtraState()  # makes `AgentState.own`
    needs_next_action: bool = False  # it picks A′ before it updates
    updates_many_states: bool = False  # an update changes many states
    on_policy: bool = False  # it learns the values of its exploring policy
    explores_starts: bool = False
    whole_episodes: bool = False  # it stores each episode, and learns when that is over
    uncertainty: Callable[[AgentState[Any]], Floats] | None = None  # per pair
    traces: Callable[[AgentState[Any]], Floats] | None = None  # per entry of the table that it learns
    # For one that keeps Q in another form: fills `agent.q` of every run, before that is read.
    refresh: Callable[[Table, AgentState[Any]], None] = lambda table, agents: None

    @cached_property
    def loop(self) -> EpisodeLoop:
        pulls = self.why_unsupported is needs_a_bandit
        return episode_loop(
            self.act, self.observe, self.update, self.needs_next_action, self.updates_many_states, pulls
        )
