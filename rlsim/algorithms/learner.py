"""An algorithm that learns from experience, in the episode loop."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from rlsim.algorithms.agent import Agent
from rlsim.algorithms.bandit.arms import needs_a_bandit
from rlsim.algorithms.episode_loop import Act, Loop, Observe, Update, episode_loop, one_update
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.memory import Blank
from rlsim.algorithms.on_worlds import WorldAlgorithm
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table


class Learns(Enum):
    VALUES = auto()  # of a given policy
    Q = auto()
    POLICY = auto()  # and state values, to judge its actions by


class Nothing(NamedTuple):
    """The `own` memory of a learner that needs none."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Learner(WorldAlgorithm):
    run: str = "rlsim.runs.episode_run:EpisodeRun"
    act: Act
    observe: Observe = one_update
    update: Update
    explain: Callable[[Facts], Explanation]
    move_line: int  # the line of pseudocode for a move that brings no update
    learns: Learns = Learns.Q
    remember: Callable[[Blank, Any], Any] = lambda blank, parameters: Nothing()  # makes `Agent.own`
    looks_ahead: bool = False  # it picks A′ before it updates
    spreads: bool = False  # an update changes many states
    on_policy: bool = False  # it learns the values of its exploring policy
    explores_starts: bool = False
    whole_episodes: bool = False  # it stores each episode, and learns when that is over
    uncertainty: Callable[[Agent[Any]], Floats] | None = None  # per pair
    traces: Callable[[Agent[Any]], Floats] | None = None  # per entry of the table that it learns
    # For one that keeps Q in another form: fills `agent.q` of every run, before that is read.
    refresh: Callable[[Table, Agent[Any]], None] = lambda table, agents: None

    @cached_property
    def loop(self) -> Loop:
        pulls = self.misfit is needs_a_bandit
        return episode_loop(self.act, self.observe, self.update, self.looks_ahead, self.spreads, pulls)
