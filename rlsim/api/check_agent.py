"""Checking a student's own agent against a built-in algorithm."""

from os import PathLike, fspath
from typing import Unpack

from rlsim.algorithms.user_agent.open_files import agents_opened, split_agent
from rlsim.api.arguments import RunKeywords, build_setup
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import InputError
from rlsim.core.progress import ProgressCallback
from rlsim.runs.user_agent.check import DEFAULT_STEPS, AgentCheckResult, check_updates


def check_agent(
    world: WorldLike,
    agent: str | PathLike[str],
    against: str = "q-learning",
    *,
    steps: int = DEFAULT_STEPS,
    progress: ProgressCallback | None = None,
    **options: Unpack[RunKeywords],
) -> AgentCheckResult:
    """Feed an agent's file and a built-in algorithm the same transitions, up to the first step after which their
    tables differ. The answer has `agrees` and `difference`, and prints as a report."""
    text = fspath(agent)
    if not split_agent(text):
        raise InputError(f"{text!r} is no agent of your own. Give the path of a Python file, which ends with .py.")
    with agents_opened([text]):
        setup = build_setup(load(world), [text], options)
        return check_updates(setup, against, steps, progress or (lambda share: None))
