"""Which students' files may run: those that are open, and no others.

A text such as `agent.py:alpha=0.5` may come from a lesson, so choosing by text never so much as reads the file. Only
`open_agent` does, and a child process is only ever sent what that read. It is for a path that the user has just given.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Any

from pydantic import ConfigDict, model_validator

from rlsim.algorithms.user_agent.learner import FAMILY, UserLearner, user_learner
from rlsim.algorithms.user_agent.process_pool import AgentProcessPool
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.paths import expand_home

MAX_BYTES = 1_000_000

# A Windows path has a colon of its own, so the parameters begin at the colon after ".py".
_FILE = re.compile(r"\s*(.*?\.py)\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)

_open: list[UserLearner] = []


class UncheckedParameters(FrozenModel):
    """The parameters of a file that has not been read."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, data: Any) -> Any:
        return data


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
    return next((agent for agent in reversed(_open) if agent.name == path), None) or _unopened(path)


def open_agent(path: str, on_print: Callable[[str], object], forgiving: bool = False) -> UserLearner:
    """Read a file, and let texts with this very path run it, until `close_agent`.

    A `forgiving` one drops parameters that do not fit it, since texts in the window outlive an edit of the file.
    """
    if split_agent(path) != (path, ""):
        raise InputError(f"{path}: an agent is a Python file, whose name ends with .py.")
    file = expand_home(path).absolute()
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            problem = f"an agent's file has at most {MAX_BYTES:,} bytes" if file.is_file() else "there is no such file"
            raise InputError(f"{path}: {problem}. `rlsim agent new FILE` writes an agent to start from.")
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: it cannot be read. {error.strerror}.") from None
    _open.append(agent := user_learner(path, AgentProcessPool(file, source, on_print), forgiving))
    return agent


def close_agent(agent: UserLearner) -> None:
    """Runs that have begun go on, until its `program` is stopped."""
    _open.remove(agent)


@contextmanager
def agents_opened(texts: Iterable[str]) -> Iterator[None]:
    """For one call, open the files that its own arguments name. What they print goes to standard error."""
    with ExitStack() as closing:
        for path in dict.fromkeys(parts[0] for parts in map(split_agent, texts) if parts):
            agent = open_agent(path, sys.stderr.write)
            closing.callback(agent.program.stop)
            closing.callback(close_agent, agent)
        yield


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
