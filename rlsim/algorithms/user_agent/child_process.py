"""The process that a student's file runs in. It answers requests until its parent closes the pipe.

It guards rlsim against mistakes, and is no sandbox: the file can do whatever its user can.
"""

import faulthandler
import io
import linecache
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.episode_loop import LoopOptions, RunState
from rlsim.algorithms.engine.world_steps import EpisodeConfig
from rlsim.algorithms.user_agent.adapter import AgentAdapter, AgentCallbacks, NameLookup, TableAdapter
from rlsim.algorithms.user_agent.callback_loop import CallbackAddresses, callback_loop
from rlsim.algorithms.user_agent.function_adapter import FeatureFunction, FunctionAdapter
from rlsim.algorithms.user_agent.messages import Arrays, receive, send
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.mdp.table import Table

_SLOWER_WITH_IMPORTS = 4
_MAX_OUTPUT = 2_000_000  # characters printed during one request
_MAX_PRINTED = 8_000  # of them that are passed on


class TooMuchOutput(BaseException):
    """Not a subclass of `Exception`, so that a student's `except Exception` does not catch it."""


class CapturedOutput(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > _MAX_OUTPUT:
            raise TooMuchOutput(f"it printed over {_MAX_OUTPUT:,} characters in a moment, and was stopped. Print less.")
        return super().write(text)

    def latest(self) -> str:
        text = self.getvalue()
        return text if len(text) <= _MAX_PRINTED else "…\n" + text[-_MAX_PRINTED:].split("\n", 1)[-1]


class AgentServer:
    """Each public method answers one kind of request. A `group` identifies the agents of one batch of runs."""

    def __init__(self, reports: int) -> None:
        self._reports = reports
        self._path, self._source, self._pickled, self._timeout = "", b"", b"", 0.0
        self._groups: dict[int, list[Any]] = {}  # adapters, of the kind that the world calls for
        self._world: Arrays = {}
        self._during = ""

    def answer(self, message: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
        sys.stdout = sys.stderr = printed = CapturedOutput()
        self._during = ""
        for group in message.pop("dropped"):
            self._groups.pop(group, None)
        try:
            changed = getattr(self, message.pop("request"))(arrays, **message)
        except BaseException as error:
            fatal = isinstance(error, TooMuchOutput | MemoryError)
            return {"printed": printed.latest(), "error": self._described(error), "fatal": fatal}, {}
        return {"printed": printed.latest()}, changed

    def load(self, arrays: Arrays, path: str, timeout: float) -> Arrays:
        self._path, self._source, self._timeout = path, arrays["source"].tobytes(), timeout
        # Tracebacks quote the source that runs, whatever has been saved since.
        linecache.cache[path] = 0, None, decode_source(self._source).splitlines(keepends=True), path
        self._pickled = arrays["pickled"].tobytes()
        sys.path.append(str(Path.cwd() if self._pickled else Path(path).parent))
        return {}

    def enter(self, arrays: Arrays) -> Arrays:
        """Keep a world's arrays, for the calls of `advance` that follow."""
        self._world = arrays
        return {}

    def create(self, arrays: Arrays, group: int, actions: Any, offered: Any, seeds: list[int], **recipe: Any) -> Arrays:
        names = NameLookup(actions, offered)

        def make(kind: Any, run: int) -> AgentAdapter:
            adapter = TableAdapter(kind, names, seed=seeds[run], **recipe)
            adapter.write(arrays["table"][run], arrays["given"][run])
            return adapter

        self._groups[group] = [self._made(make, run) for run in range(len(seeds))]
        return {}

    def create_continuous(self, arrays: Arrays, group: int, seeds: list[int], chosen: Any, **recipe: Any) -> Arrays:
        features = FeatureFunction(recipe["bounds"], chosen) if chosen else None

        def make(kind: Any, run: int) -> AgentAdapter:
            adapter = FunctionAdapter(kind, features=features, seed=seeds[run], **recipe)
            if arrays["weights"].any() and (weights := adapter.weights()).size:
                weights.flat[:] = arrays["weights"]
            return adapter

        self._groups[group] = [self._made(make, run) for run in range(len(seeds))]
        return {}

    def copy(self, arrays: Arrays, group: int, original: int) -> Arrays:
        copied: dict[int, Any] = {}
        with self._time_limit(self._timeout):
            try:
                self._groups[group] = [adapter.copy(copied) for adapter in self._groups[original]]
            except TypeError as error:
                raise InputError(f"going back needs a copy of the agent, and Python makes none: {error}.") from None
        return {"size": np.array(sum(map(sys.getsizeof, copied.values())))}

    def renumber(self, arrays: Arrays, group: int, original: int, actions: Any, offered: Any) -> Arrays:
        """The very same agents, in another stage of their world."""
        names, self._groups[group] = NameLookup(actions, offered), list(map(copy, self._groups[original]))
        for adapter in self._groups[group]:
            adapter.names = names
        return {}

    def read(self, arrays: Arrays, group: int, size: int) -> Arrays:
        tables = np.empty((len(self._groups[group]), size))
        with self._time_limit(self._timeout):
            for adapter, table in zip(self._groups[group], tables, strict=True):
                adapter.read(table)
        return {"table": tables}

    def weights(self, arrays: Arrays, group: int) -> Arrays:
        return {"weights": np.array(self._groups[group][0].weights(), float)}

    def estimate(self, arrays: Arrays, group: int) -> Arrays:
        """Asking leaves the generators as they were, so that drawing a run does not change it."""
        with self._time_limit(self._timeout):
            return {"estimates": np.array(list(map(self._groups[group][0].estimates, arrays["points"])))}

    def poll(self, arrays: Arrays, group: int) -> Arrays:
        """What `act` returns in some states, while the `given` entries of its table are replaced."""
        [adapter], kept = self._groups[group], np.empty_like(arrays["table"])
        with self._time_limit(self._timeout), adapter.own_random_state():
            adapter.read(kept)
            adapter.write(arrays["table"], arrays["given"])
            pairs = self._acts(adapter, arrays["states"].tolist())
            adapter.write(kept, arrays["given"])
        return {"pairs": np.array(pairs)}

    def poll_continuous(self, arrays: Arrays, group: int) -> Arrays:
        [adapter] = self._groups[group]
        adapter.observations = arrays["points"]
        with self._time_limit(self._timeout), adapter.own_random_state():
            return {"pairs": np.array(self._acts(adapter, range(len(arrays["points"]))))}

    def teach(self, arrays: Arrays, group: int, learn_takes: list[str]) -> Arrays:
        """Call `learn` with each move, and then read the estimates at its points, of which S and S′ are the first."""
        [adapter], estimates = self._groups[group], []
        callbacks, looks_ahead = AgentCallbacks(adapter, learn_takes), "next_action" in learn_takes and adapter.acts
        with self._time_limit(self._timeout), adapter.own_random_state():
            for move, points in zip(arrays["moves"].tolist(), arrays["points"], strict=True):
                (action, reward, next_action, done, cut), adapter.observations = move, points
                next_pair = adapter.first_pair(1) + next_action if next_action >= 0 else -1
                if looks_ahead and next_pair < 0 and not done:
                    [next_pair] = self._acts(adapter, [1])
                callbacks.learn(action, reward, 1, next_pair, done, cut)
                self._raise_failure(callbacks)
                estimates.append(list(map(adapter.estimates, points.copy())))
        return {"estimates": np.array(estimates)}

    def advance(
        self, arrays: Arrays, group: int, learn_takes: list[str], until: list[int], options: list[int], cut_at: int
    ) -> Arrays:
        world = self._world
        table = Table._make(world[name] for name in Table._fields)
        config = EpisodeConfig._make(world[name][()] for name in EpisodeConfig._fields)
        for run, adapter in enumerate(self._groups[group]):
            callbacks = AgentCallbacks(adapter, learn_takes, cut_at - arrays["run_state.agent.progress"]["steps"][run])
            loop = callback_loop(adapter.acts, "next_action" in learn_takes)
            run_state, stops = _run_state_of({**world, **arrays}, run, callbacks), arrays["stops"][run : run + 1]
            adapter.observations = run_state.agent.observations[0]
            rest = LoopOptions._make(options), arrays["were_best"], stops
            if not loop.signatures:  # type: ignore[attr-defined]
                loop(table, config, run_state, RunLimit(ticks=0), *rest)  # compiling is no part of the time allowed
            with self._time_limit(self._timeout), adapter.own_random_state():
                loop(table, config, run_state, RunLimit._make(until), *rest)
            self._raise_failure(callbacks, f", by step {run_state.agent.progress['steps'][0]:,}")
            if not np.isnan(callbacks.old):
                run_state.agent.last_update["old"] = callbacks.old
        return arrays

    def _made(self, make: Callable[[Any, int], AgentAdapter], run: int) -> AgentAdapter:
        """Each run has a module of its own, so that not even a global variable carries over."""
        with self._time_limit(_SLOWER_WITH_IMPORTS * self._timeout):
            module = sys.modules["__agent__"] = ModuleType("__agent__")
            module.__file__ = self._path
            exec(compile(b"" if self._pickled else self._source, self._path, "exec", dont_inherit=True), vars(module))
            return make(pickle.loads(self._pickled) if self._pickled else module.Agent, run)

    def _acts(self, adapter: AgentAdapter, states: Iterable[int]) -> list[int]:
        callbacks, pairs = AgentCallbacks(adapter, []), []
        for state in states:
            pairs.append(callbacks.act(state))
            self._raise_failure(callbacks)
        return pairs

    def _raise_failure(self, callbacks: AgentCallbacks, when: str = "") -> None:
        if callbacks.failure:
            listed = ", ".join(f"{name}={value!r:.60}" for name, value in callbacks.call[1].items())
            self._during = f"This was {callbacks.call[0]}({listed}){when}."
            raise callbacks.failure

    @contextmanager
    def _time_limit(self, seconds: float) -> Iterator[None]:
        """faulthandler's timer needs no GIL, so it ends even a loop inside a C function, and says where it was."""
        faulthandler.dump_traceback_later(seconds, file=self._reports, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()

    def _described(self, error: BaseException) -> str:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self._path]
        said = str(error) if isinstance(error, InputError | TooMuchOutput) else f"{type(error).__name__}: {error}"
        place = f", line {frames[-1].lineno}" if frames else ""
        line = f"    {frames[-1].line}" if frames else ""
        return "\n".join(filter(None, [f"{Path(self._path).name}{place}: {said:.400}", line, self._during]))


def _run_state_of(arrays: Arrays, run: int, callbacks: AgentCallbacks) -> RunState:
    """One run's state, as a batch of one. An array with a single row is shared by all runs."""

    def rows(name: str) -> Any:
        array = arrays[f"run_state.{name}"]
        return array[run : run + 1] if len(array) > 1 else array

    agent: AgentState[CallbackAddresses] = AgentState._make(
        [*(rows(f"agent.{name}") for name in AgentState._fields[:-1]), CallbackAddresses(callbacks.addresses)]
    )
    return RunState(agent, *map(rows, RunState._fields[1:]))


def serve() -> None:
    # The pipes move out of reach of `print` and `input`, and of C libraries that do the like.
    requests, replies, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    faulthandler.enable(reports)
    server = AgentServer(reports)
    try:
        while True:
            send(replies, *server.answer(*receive(requests)))
    finally:
        os._exit(0)  # without waiting for any threads that the student's code began


if __name__ == "__main__":
    serve()
