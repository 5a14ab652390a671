"""One run of one algorithm."""

from os import PathLike, fspath
from typing import Any, cast

from pydantic import Field

from rlsim.algorithms.catalogue import choose, with_defaults
from rlsim.algorithms.own.opening import agents_opened
from rlsim.api.arguments import RunOptions, refuse_idle, setup_for
from rlsim.api.result import Result
from rlsim.api.world import WorldLike, load
from rlsim.core.algorithm import Choice
from rlsim.core.model import Model
from rlsim.core.progress import NEVER, Counts, Progress, Until
from rlsim.files.answer import Answer
from rlsim.runs.finish import finish


class _Length(Model):
    episodes: int | None = Field(ge=0, lt=NEVER)
    steps: int | None = Field(ge=0, lt=NEVER)
    sweeps: int | None = Field(ge=0, lt=NEVER)


def run(
    world: WorldLike,
    algorithm: str | PathLike[str],
    *,
    episodes: int | None = None,
    steps: int | None = None,
    sweeps: int | None = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> Result:
    """Run an algorithm such as `"sarsa"` or `"sarsa:alpha=0.5"` until it reaches the first length that is given.

    With no length, a planner runs until it converges and typed experience until it is used up. The path of a
    Python file runs that file, as an agent of your own.

    The other keywords are `seed`, `max_episode_steps`, `policy`, `experience`, `table`, `order` and `starts`, and the
    algorithm's parameters: `alpha=0.5`, `lambda_=0.9`. Those left out take defaults that suit the world.
    """
    options = {key: keywords.pop(key) for key in RunOptions.__annotations__ if key in keywords}
    length = _Length.checked({"episodes": episodes, "steps": steps, "sweeps": sweeps}).model_dump(exclude_none=True)
    world = load(world)

    def report(counts: Counts) -> None:
        if progress:
            progress(max((getattr(counts, unit) / max(1, end) for unit, end in length.items()), default=0))

    with agents_opened([text := fspath(algorithm)]):
        choice = choose(text, **keywords)
        refuse_idle(choice)
        choice = _in_place(choice) if options.get("order") else choice
        setup = setup_for(world, [choice.text], cast(RunOptions, options))
        if not setup.options.experience:  # typed steps are an exercise, whose answer should not depend on the world
            typed = choice.spelled_out(choice.parameters.model_dump(exclude_unset=True))
            setup = setup.changed(algorithms=[with_defaults(typed, setup.problem.mdp)])
        snapshot = finish(setup, Until(**length), report)
    return Result(world, Answer.learned(snapshot), snapshot)


def _in_place(choice: Choice) -> Choice:
    """Unless its sweeps are said to be synchronous, in which their order would change nothing."""
    given = choice.parameters
    return choice.changed(sweep="in-place") if "sweep" in dict(given).keys() - given.model_fields_set else choice
