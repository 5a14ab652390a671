"""A world that is an environment in Python. Its states and actions are known, but not where they lead."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, InstanceOf

from rlsim.core.errors import InputError
from rlsim.core.names import name_of
from rlsim.core.subject import Capability, Subject
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.outside.environment import OutsideEnvironment
from rlsim.worlds.world import WorldSpec

MAX_PAIRS = 10_000_000
STARTS_SAMPLED = 100
NO_PICTURE = "an environment with only reset and step has no picture. Use `run` or `compare` on it."
CODE_ONLY = "an environment with only reset and step is code, which no file holds. Save a result of it."


class OutsideWorld(WorldSpec):
    capabilities: ClassVar[Capability] = Capability.EPISODES | Capability.STATES

    kind: Literal["environment"] = "environment"
    environment: InstanceOf[OutsideEnvironment] = Field(exclude=True)
    starts: tuple[int, ...] = Field(exclude=True)  # a sample, over which a learner's estimate of the start is averaged
    why_no_table: str = Field(exclude=True)

    @property
    def drawn_as(self) -> str:
        raise InputError(NO_PICTURE)

    def as_saved(self) -> Subject:
        raise InputError(CODE_ONLY)

    def _build(self) -> MDP:
        """A layout that gives every state every action. Its outcomes are placeholders."""
        names = StateNameList(list(map(name_of, self.environment.observations)))
        actions = tuple(map(name_of, self.environment.actions))
        if (pairs := len(names) * len(actions)) > MAX_PAIRS:
            raise InputError(f"it has {pairs:,} pairs of state and action, and the limit is {MAX_PAIRS:,}.")
        (state, action), ones, zeros = np.divmod(np.arange(pairs), len(actions)), np.ones(pairs), np.zeros(pairs)
        table = Table.of(np.arange(0, pairs + 1, len(actions)), np.arange(pairs + 1), ones, state, zeros, zeros, ones)
        start = np.bincount(self.starts, minlength=len(names)) / len(self.starts)
        return MDP(table, self.gamma, start, names, actions, action, why_no_table=self.why_no_table)


def outside_world(environment: OutsideEnvironment, name: str, why_no_table: str) -> OutsideWorld:
    starts = [environment.reset(seed=None if trial else 0) for trial in range(STARTS_SAMPLED)]
    return OutsideWorld(name=name, environment=environment, starts=tuple(starts), why_no_table=why_no_table)


def environment_of(subject: Subject) -> OutsideEnvironment | None:
    """What Python must step for a subject, if anything."""
    return getattr(subject, "environment", None)
