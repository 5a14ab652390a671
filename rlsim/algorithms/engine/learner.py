"""An algorithm that learns from experience, in the episode loop."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.beliefs import Beliefs
from rlsim.algorithms.engine.episode_loop import Act, EpisodeLoop, Observe, Update, episode_loop, one_update
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.engine.world_steps import ANY_WORLD, TABLES
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Explanation
from rlsim.core.subject import Capability
from rlsim.mdp.table import Table


class LearnedTable(Enum):
    VALUES = auto()  # of a given policy
    Q = auto()
    POLICY = auto()  # and state values, to judge its actions by


class NoExtraState(NamedTuple):
    """The `AgentState.extra` of a learner that needs none."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Learner(WorldAlgorithm):
    run: str = "rlsim.runs.tabular.episode_run:EpisodeRun"
    needs: Capability = Capability.EPISODES | Capability.STATES
    from_experience: bool = True
    act: Act
    observe: Observe = one_update
    update: Update
    explain: Callable[[UpdateRecord], Explanation]
    move_line: int  # the line of pseudocode for a move that brings no update
    learns: LearnedTable = LearnedTable.Q
    allocate: Callable[[Allocator, Any], Any] = lambda allocator, parameters: NoExtraState()  # makes `AgentState.extra`
    needs_next_action: bool = False  # it picks A′ before it updates
    updates_many_states: bool = False  # an update changes many states
    is_bandit: bool = False  # every step is a whole episode, so the loop is compiled without the rest
    on_policy: bool = False  # it learns the values of its exploring policy
    explores_starts: bool = False
    whole_episodes: bool = False  # it stores each episode, and learns when that is over
    bootstraps_when_cut: bool = False  # though it stores episodes, it completes a cut one with an estimate
    # From its parameters: how many of the latest steps it refers back to, which a continuous world's ring must hold.
    memory: Callable[[Any], int] = lambda parameters: 1
    caveat: Callable[[AgentState[Any]], str] = lambda agent: ""  # what a user must know about what it has learned
    uncertainty: Callable[[AgentState[Any]], Floats] | None = None  # per pair
    beliefs: Callable[[AgentState[Any]], Beliefs] | None = None
    traces: Callable[[AgentState[Any]], Floats] | None = None  # per entry of the table that it learns
    # For a learner that keeps Q in another form, such as a network: fills `agent.q` before it is read.
    refresh: Callable[[Table, AgentState[Any]], None] = lambda table, agents: None

    @cached_property
    def loop(self) -> EpisodeLoop:
        rules = self.act, self.observe, self.update
        world = TABLES if Capability.STATES in self.needs else ANY_WORLD
        return episode_loop(*rules, self.needs_next_action, self.updates_many_states, self.is_bandit, world)

    @property
    def source(self) -> Path:
        return Path(inspect.getfile(sys.modules[self.update.__module__]))
