"""Which students' files may run: those that are open, and no others.

A text such as `agent.py:alpha=0.5` may come from a lesson, so choosing by text never so much as reads the file. Only
`open_agent` does, and a child process is only ever sent what that read. It is for a path that the user has just given.
"""

import inspect
import linecache
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from os import PathLike, fspath
from pathlib import Path, PureWindowsPath
from pickle import PicklingError

from rlsim.algorithms.user_agent.learner import FAMILY, UserLearner, user_learner
from rlsim.algorithms.user_agent.process_pool import AgentProcessPool
from rlsim.algorithms.user_agent.signature import UncheckedParameters, class_signature, read_signature
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.paths import expand_home

MAX_BYTES = 1_000_000
CLASS_PREFIX = "class "  # of the text that stands for a class

AlgorithmLike = str | PathLike[str] | type

# A Windows path has a colon of its own, so the parameters begin at the colon after ".py".
_FILE = re.compile(r"\s*(.*?\.py|class \w+)\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)

_open: list[UserLearner] = []


@dataclass(frozen=True, kw_only=True, eq=False)
class UnopenedAgent(Algorithm):
    """A file that a text names. It has no code, so nothing can run it."""


def split_agent(text: str) -> tuple[str, str] | None:
    """The path and the listed parameters, if the text names a file."""
    found = _FILE.fullmatch(text)
    return (found[1], found[2] or "") if found else None


def open_agents() -> list[UserLearner]:
    return list(_open)


def agent_named(path: str) -> Algorithm:
    return next((agent for agent in reversed(open_agents()) if agent.name == path), None) or _unopened(path)


def open_agent(path: str, on_print: Callable[[str], object], forgiving: bool = False) -> UserLearner:
    """Read a file, and let texts with this very path run it, until `close_agent`.

    A `forgiving` one drops parameters that do not fit it, since texts in the window outlive an edit of the file.
    """
    if split_agent(path) != (path, "") or not path.lower().endswith(".py"):
        raise InputError(f"{path}: an agent is a Python file, whose name ends with .py.")
    file = expand_home(path).absolute()
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            problem = f"an agent's file has at most {MAX_BYTES:,} bytes" if file.is_file() else "there is no such file"
            raise InputError(f"{path}: {problem}. `rlsim agent new FILE` writes an agent to start from.")
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: it cannot be read. {error.strerror}.") from None
    program = AgentProcessPool(file, source, on_print)
    _open.append(agent := user_learner(path, file.name, program, read_signature(source, file.name), forgiving))
    return agent


def open_class(name: str, kind: type, on_print: Callable[[str], object]) -> UserLearner:
    """Let texts with this name run a class that exists already, as in a notebook. A copy of it runs, as a file does."""
    found, file = class_signature(kind), inspect.getfile(kind.learn)  # type: ignore[attr-defined]
    program = AgentProcessPool(Path(file), "".join(linecache.getlines(file)).encode(), on_print, _pickled(kind))
    _open.append(agent := user_learner(name, name.removeprefix(CLASS_PREFIX), program, found, forgiving=False))
    return agent


def close_agent(agent: UserLearner) -> None:
    """Runs that have begun go on, until its `program` is stopped."""
    _open.remove(agent)


@contextmanager
def agents_opened(
    algorithms: Iterable[AlgorithmLike], on_print: Callable[[str], object] | None = None
) -> Iterator[list[str]]:
    """For one call, open the files and classes that its own arguments name, and yield each algorithm's text once.

    What they print goes to `on_print`, or else to standard error.
    """
    classes: dict[str, type] = {}
    texts = list(dict.fromkeys(_text(algorithm, classes) for algorithm in algorithms))
    with ExitStack() as closing:
        for name in dict.fromkeys(parts[0] for parts in map(split_agent, texts) if parts):
            write = on_print or sys.stderr.write
            agent = open_class(name, classes[name], write) if name in classes else open_agent(name, write)
            closing.callback(agent.program.stop)
            closing.callback(close_agent, agent)
        yield texts


def _text(algorithm: object, classes: dict[str, type]) -> str:
    """A class is added to `classes`. Several of one name, as a notebook makes, become `Agent`, `Agent_2` and so on."""
    if isinstance(algorithm, str | PathLike):
        return str(fspath(algorithm))
    if not isinstance(algorithm, type):
        hint = " Give the agent's class, not an object of it." if hasattr(algorithm, "learn") else ""
        raise InputError(f"an algorithm is a name, a Python file or a class, not {algorithm!r:.60}.{hint}")
    name = CLASS_PREFIX + re.sub(r"\W", "_", algorithm.__name__)
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(each for each in names if classes.setdefault(each, algorithm) is algorithm)


def _pickled(kind: type) -> bytes:
    """The class with its code and the globals that it uses, since another process cannot import a notebook."""
    import cloudpickle

    with ExitStack() as restoring:
        module = sys.modules.get(kind.__module__)
        if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            restoring.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(kind))
        except (TypeError, PicklingError) as error:
            raise InputError(f"{kind.__name__} runs in another process, and cannot be copied there: {error}.") from None


@lru_cache(64)
def _unopened(path: str) -> UnopenedAgent:
    return UnopenedAgent(
        name=path,
        title=PureWindowsPath(path).name,
        family=FAMILY,
        summary="A Python program, which runs only once you have opened it yourself.",
        parameters=UncheckedParameters,
        pseudocode=(),
    )
