"""Checking a student's own agent against a built-in algorithm."""

from os import PathLike, fspath
from typing import Unpack

from rlsim.algorithms.own.opening import agents_opened, split_agent
from rlsim.api.arguments import RunOptions, setup_for
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import InputError
from rlsim.core.progress import Progress
from rlsim.runs.checking import USUAL_STEPS, Checked, check


def check_agent(
    world: WorldLike,
    agent: str | PathLike[str],
    against: str = "q-learning",
    *,
    steps: int = USUAL_STEPS,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Checked:
    """Feed an agent's file and a built-in algorithm the same transitions, up to the first step after which their
    tables differ. The answer has `agrees` and `difference`, and prints as a report."""
    text = fspath(agent)
    if not split_agent(text):
        raise InputError(f"{text!r} is no agent of your own. Give the path of a Python file, which ends with .py.")
    with agents_opened([text]):
        return check(setup_for(load(world), [text], options), against, steps, progress or (lambda share: None))
