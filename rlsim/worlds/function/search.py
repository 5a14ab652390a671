"""Finds a function's states, by following its outcomes from the start."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.names import name_of
from rlsim.worlds.function.definition import MAX_STATES, Definition
from rlsim.worlds.function.keys import with_keys
from rlsim.worlds.function.messages import USER_ERRORS, describe_error, line_of_error, line_of_function, located
from rlsim.worlds.function.watchdog import watched
from rlsim.worlds.graph.transitions import MAX_TRANSITIONS
from rlsim.worlds.rewards import probability_fault

MAX_NAME_LENGTH = 1_000

_MAX_REMEMBERED_ARRAYS = 256
_BOUND_IT = "If the search can never end, keep the states within bounds, or end the episode there."


class Search:
    """States are numbered as they are found. Pairs and outcomes are listed in the order of `expanded`."""

    def __init__(self, definition: Definition, keys: Mapping[str, Any]) -> None:
        self.transitions = with_keys(definition.transitions, keys, after=2)
        self.states: list[Any] = []
        self.names: list[str] = []
        self.start: dict[int, float] = {}
        self.listed: list[int] = []  # the states that the definition lists, in its order
        self.expanded: list[int] = []  # the states whose actions were asked for. The others are terminal
        self.actions: dict[Hashable, int] = {}
        self.first_pair, self.action, self.first_outcome = array("I", [0]), array("I"), array("I", [0])
        self.probability, self.next_state, self.reward, self.terminated = array("d"), array("I"), array("d"), array("B")
        self._numbers: dict[Hashable, int] = {}
        self._is_expanded = bytearray()
        self._numbered_arrays: dict[Hashable, bytes] = {}
        with watched(definition.patience, self.action.__len__):
            self._run(definition, keys)

    def place(self, state: int, action: object) -> str:
        return f"state {self.names[state]!r:.60}, action {name_of(action)!r:.60}"

    def _run(self, definition: Definition, keys: Mapping[str, Any]) -> None:
        def given(name: str, read: Callable[[Any], Any]) -> Any:
            value = getattr(definition, name)
            try:
                return read(with_keys(value, keys)() if callable(value) else value)
            except USER_ERRORS as error:
                raise _refusal(error, name) from error

        actions = definition.actions
        offered = with_keys(actions, keys, after=1) if callable(actions) else lambda state: actions
        self.start = given("start", self._number_start)
        self._expand_all(offered)
        for state in given("states", lambda states: list(islice(states, MAX_STATES + 1))):
            try:
                # A state that has been found already, as the end of an episode, stays terminal.
                self.listed.append(self._number(state, goes_on=_hashable(state) not in self._numbers))
            except InputError as error:
                raise located(str(error), "states") from None
            self._expand_all(offered)

    def _number_start(self, start: Any) -> dict[int, float]:
        probabilities = dict(start) if isinstance(start, Mapping) else {_hashable(start): 1.0}
        if fault := probability_fault([float(probability) for probability in probabilities.values()]):
            raise InputError(fault)
        return {self._number(state): float(probability) for state, probability in probabilities.items() if probability}

    def _number(self, state: Any, goes_on: bool = True) -> int:
        """The state's number. If an episode `goes_on` from it, it joins the queue of those to expand."""
        number = self._numbers.setdefault(_hashable(state), len(self.states))
        if number == len(self.states):
            name = name_of(state)
            if number == MAX_STATES:
                raise InputError(f"{name!r:.60} is one state more than the limit of {MAX_STATES:,}. {_BOUND_IT}")
            if len(name) > MAX_NAME_LENGTH:
                raise InputError(f"a state has grown past the limit of {MAX_NAME_LENGTH:,} characters. {_BOUND_IT}")
            self.states.append(state)
            self.names.append(name)
            self._is_expanded.append(False)
        if goes_on and not self._is_expanded[number]:
            self._is_expanded[number] = True
            self.expanded.append(number)
        return number

    def _expand_all(self, offered: Callable[[Any], Iterable[Any]]) -> None:
        while (done := len(self.first_pair) - 1) < len(self.expanded):
            state = self.expanded[done]
            try:
                actions = dict.fromkeys(islice(offered(self.states[state]), MAX_TRANSITIONS + 1))
            except USER_ERRORS as error:
                raise _refusal(error, f"the actions of state {self.names[state]!r:.60}") from error
            for action in actions:
                self._add_pair(state, action)
            self.first_pair.append(len(self.action))

    def _add_pair(self, state: int, action: Hashable) -> None:
        outcomes: Any = None
        outcome: Any = None
        try:
            outcomes = outcome = self.transitions(self.states[state], action)
            for count, outcome in enumerate(outcomes):
                probability, next_state, reward, terminated = outcome
                if isinstance(probability, np.ndarray) and probability.ndim:
                    self._add_arrays(probability, np.asarray(next_state), reward, terminated)
                elif terminated not in (False, True):
                    raise TypeError
                elif probability != 0:
                    self.probability.append(probability)
                    self.reward.append(reward)
                    self.terminated.append(1 if terminated else 0)
                    self.next_state.append(self._number(next_state, not terminated))
                if count >= MAX_TRANSITIONS or len(self.reward) > MAX_TRANSITIONS:
                    raise InputError(f"the world has more than the limit of {MAX_TRANSITIONS:,} outcomes. {_BOUND_IT}")
        except USER_ERRORS as error:
            line, problem = line_of_error(error), describe_error(error)
            if not line and isinstance(error, TypeError | ValueError) and not isinstance(error, InputError):
                problem = f"it should yield (probability, next state, reward, terminated), but gave {outcome!r:.80}."
            raise located(
                problem, self.place(state, action), line or line_of_function(self.transitions, outcomes)
            ) from error
        self.action.append(self.actions.setdefault(action, len(self.actions)))
        self.first_outcome.append(len(self.reward))

    def _add_arrays(self, probability: np.ndarray, next_state: np.ndarray, reward: Any, terminated: Any) -> None:
        count = len(probability)
        if probability.ndim != 1 or next_state.ndim not in (1, 2) or len(next_state) != count:
            raise InputError(f"{count:,} probabilities need {count:,} next states, each a number or a row of numbers.")
        reward, terminated = np.full(count, reward, float), np.full(count, terminated, bool)
        if np.count_nonzero(probability) < count:
            columns = probability, next_state, reward, terminated
            probability, next_state, reward, terminated = (column[probability != 0] for column in columns)
        self.probability.frombytes(probability.astype(float, copy=False).tobytes())
        self.reward.frombytes(reward.tobytes())
        self.terminated.frombytes(terminated.tobytes())
        self.next_state.frombytes(self._number_array(next_state, terminated))

    def _number_array(self, next_state: np.ndarray, terminated: np.ndarray) -> bytes:
        """Many pairs have the same next states, which are then looked up only once."""
        key = next_state.dtype, next_state.tobytes(), terminated.tobytes()
        if key not in self._numbered_arrays:
            if len(self._numbered_arrays) == _MAX_REMEMBERED_ARRAYS:
                self._numbered_arrays.clear()
            states = map(tuple, next_state.tolist()) if next_state.ndim == 2 else next_state.tolist()
            self._numbered_arrays[key] = array("I", map(self._number, states, (~terminated).tolist())).tobytes()
        return self._numbered_arrays[key]


def _hashable(state: Any) -> Any:
    try:
        hash(state)
    except TypeError:
        raise InputError(f"{state!r:.60} cannot be a state, since it can change. Use a tuple in its place.") from None
    return state


def _refusal(error: BaseException, place: str) -> InputError:
    return located(describe_error(error), place, "" if isinstance(error, InputError) else line_of_error(error))
