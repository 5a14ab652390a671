"""Adapts an object of a student's class, which uses states' and actions' names, to the loop, which uses numbers."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from ctypes import CFUNCTYPE, c_double, c_void_p, cast
from typing import Any

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER

_ACT, _LEARN = CFUNCTYPE(c_double, c_double), CFUNCTYPE(c_double, *[c_double] * 6)


class NameLookup:
    def __init__(self, actions: Mapping[str, list[str]], offered: Mapping[str, list[str]]) -> None:
        """`actions` is the world as it is now. The agent was `offered` those states, and any of its other stages."""
        self.actions, self.offered, self.states = actions, offered, list(actions)
        self.pairs = [(state, action) for state in actions for action in actions[state]]
        self.state_of = {name: state for state, name in enumerate(self.states)}
        self.pair_of: dict[str, dict[str, int]] = {state: {} for state in actions}
        for pair, (state, action) in enumerate(self.pairs):
            self.pair_of[state][action] = pair


class AgentAdapter(ABC):
    """An object of the student's class, made with those of the `offered` arguments that it asks for."""

    def __init__(
        self, kind: Any, offered: dict[str, Any], seed: int, acts: bool, gamma: float, init_takes: Any, keywords: Any
    ) -> None:
        self.acts = acts
        random.seed(seed)
        np.random.seed([seed >> 32, seed & 0xFFFFFFFF])  # noqa: NPY002 - this is the generator that students call
        offered |= {"gamma": gamma, "seed": seed}
        self.agent = kind(**keywords, **{name: offered[name] for name in init_takes})
        self._save_random_state()

    @abstractmethod
    def state(self, number: int) -> Any: ...

    @abstractmethod
    def move(self, pair: int) -> tuple[Any, Any]:
        """The state and the action."""

    @abstractmethod
    def pair(self, number: int, action: Any) -> int:
        """The pair of this state and what `act` returned there, which may be no action."""

    @abstractmethod
    def first_pair(self, number: int) -> int: ...

    @abstractmethod
    def entry(self, state: Any, action: Any) -> float:
        """Its estimate for the action, or for the state if it has no `act`."""

    def copy(self, copied: dict[int, Any]) -> "AgentAdapter":
        """A deep copy. The objects that it makes are collected in `copied`."""
        duplicate = copy(self)
        duplicate.agent = deepcopy(self.agent, copied)
        return duplicate

    @contextmanager
    def own_random_state(self) -> Iterator[None]:
        """Restore Python's and NumPy's generators as this agent left them, so that runs do not affect each other."""
        random.setstate(self._random_state[0])
        np.random.set_state(self._random_state[1])  # noqa: NPY002
        yield
        self._save_random_state()

    def _save_random_state(self) -> None:
        self._random_state = random.getstate(), np.random.get_state()  # noqa: NPY002


class TableAdapter(AgentAdapter):
    """The agent's table is `q[state][action]`, or `values[state]` if it has no `act`. A missing entry counts as 0."""

    def __init__(self, kind: Any, names: NameLookup, **recipe: Any) -> None:
        self.names = names
        super().__init__(kind, {"actions": {state: list(each) for state, each in names.offered.items()}}, **recipe)

    def state(self, number: int) -> str:
        return self.names.states[number]

    def move(self, pair: int) -> tuple[str, str]:
        return self.names.pairs[pair]

    def pair(self, number: int, action: Any) -> int:
        offered = self.names.pair_of[self.state(number)]
        if isinstance(action, str) and action in offered:
            return offered[action]
        raise InputError(f"act returned {action!r:.60}. Return one of this state's actions: {list(offered)!r:.200}")

    def first_pair(self, number: int) -> int:
        return next(iter(self.names.pair_of[self.state(number)].values()))

    def entry(self, state: str, action: str) -> float:
        try:
            return float(self.agent.q.get(state, {}).get(action, 0) if self.acts else self.agent.values.get(state, 0))
        except (AttributeError, TypeError, ValueError):
            raise self._table_error() from None

    def read(self, into: Floats) -> None:
        into[:] = 0
        try:
            for state, held in (self.agent.q if self.acts else self.agent.values).items():
                if not self.names.actions.get(state) and self.names.offered[state]:
                    continue  # it has actions only in another stage of the world
                if self.acts:
                    places = self.names.pair_of.get(state, {})
                    for action, value in held.items():
                        into[places[action]] = float(value)
                elif self.names.actions.get(state):  # a terminal state is worth 0, whatever the table says
                    into[self.names.state_of[state]] = float(held)
        except KeyError as error:
            raise self._table_error(f" It has the key {error}, which is no state or action there.") from None
        except (AttributeError, TypeError, ValueError):
            raise self._table_error() from None

    def write(self, numbers: Floats, given: Flags) -> None:
        try:
            for place in np.flatnonzero(given).tolist():
                if self.acts:
                    state, action = self.names.pairs[place]
                    held = self.agent.q[state] if hasattr(self.agent.q, "__missing__") else self.agent.q.get(state, {})
                    self.agent.q[state], held[action] = held, float(numbers[place])
                else:
                    self.agent.values[self.names.states[place]] = float(numbers[place])
        except (AttributeError, TypeError):
            raise self._table_error() from None

    def _table_error(self, detail: str = "") -> InputError:
        wanted = "self.q, a dict of dicts of numbers: self.q[state][action]"
        if not self.acts:
            wanted = "self.values, a dict of numbers: self.values[state], since it has no act"
        return InputError(f"Agent must keep its table in {wanted}.{detail}")


class AgentCallbacks:
    """The functions that one call of the loop calls back. Exceptions cannot pass through compiled code, so the first is
    kept in `failure`."""

    def __init__(self, adapter: AgentAdapter, learn_takes: list[str], last_step: int = NEVER) -> None:
        """A change of the world will cut the episode short at `last_step`, which counts these calls of `learn`."""
        self.failure: BaseException | None = None
        self.call: tuple[str, dict[str, Any]] = "", {}  # the latest
        self.old = math.nan  # the entry of the latest update, before it
        self._adapter, self._takes, self._steps_left = adapter, learn_takes, last_step
        self._callbacks = _ACT(self.act), _LEARN(self.learn)
        self.addresses = np.array([[cast(hook, c_void_p).value for hook in self._callbacks]], np.int64)

    def act(self, number: float) -> int:
        adapter, state = self._adapter, self._adapter.state(int(number))
        try:
            self.call = "act", {"state": state}
            return adapter.pair(int(number), adapter.agent.act(state))
        except BaseException as error:
            self.failure = error
            return adapter.first_pair(int(number))

    def learn(
        self, pair: float, reward: float, next_state: float, next_pair: float, terminated: float, truncated: float
    ) -> float:
        if self.failure:
            return math.nan
        adapter = self._adapter
        self._steps_left -= 1
        state, action = adapter.move(int(pair))
        offered = {
            "state": state,
            "action": action,
            "reward": reward,
            "next_state": adapter.state(int(next_state)),
            "next_action": adapter.move(int(next_pair))[1] if next_pair >= 0 else None,
            "done": bool(terminated),
            "cut": bool(truncated or (not terminated and self._steps_left == 0)),
        }
        try:
            self.call = "learn", {name: offered[name] for name in self._takes}
            self.old = adapter.entry(state, action)
            adapter.agent.learn(**self.call[1])
            return adapter.entry(*adapter.move(int(pair)))
        except BaseException as error:
            self.failure = error
            return math.nan
