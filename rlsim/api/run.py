"""`rlsim.run`: one run of one algorithm."""

from typing import Any, cast

from pydantic import Field

from rlsim.algorithms.catalogue import choose, with_defaults, world_defaults
from rlsim.algorithms.user_agent.trusted_files import AlgorithmLike, agents_opened
from rlsim.api.arguments import RunKeywords, build_setup, reject_unused_parameters
from rlsim.api.checked_call import checked_call
from rlsim.api.continuous_result import ContinuousResult
from rlsim.api.result import Result
from rlsim.api.text_result import TextResult
from rlsim.api.world import WorldLike, load
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.model import FrozenModel
from rlsim.core.progress import NEVER, ProgressCallback, RunLimit
from rlsim.core.subject import Capability
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.runs.run_to_end import run_to_end, run_with_history
from rlsim.runs.setup import RunSetup


class _RunLength(FrozenModel):
    episodes: int | None = Field(ge=0, lt=NEVER)
    steps: int | None = Field(ge=0, lt=NEVER)
    sweeps: int | None = Field(ge=0, lt=NEVER)


@checked_call
def run(
    world: WorldLike,
    algorithm: AlgorithmLike,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    sweeps: int | None = None,
    progress: ProgressCallback | None = None,
    **keywords: Any,
) -> Result:
    """Run an algorithm such as `"sarsa"` or `"sarsa:alpha=0.5"` until it reaches the first length that is given.

    With no length, a planner runs until it converges and typed experience until it is used up. An agent of your
    own is given as its class, or as the path of its Python file.

    The other keywords are `seed`, `max_episode_steps`, `policy`, `behaviour`, `experience`, `table`, `order` and
    `starts`, and the algorithm's parameters: `alpha=0.5`, `lambda_=0.9`.
    Those left out take defaults that suit the world.
    """
    options = {key: keywords.pop(key) for key in RunKeywords.__annotations__ if key in keywords}
    length = _RunLength.checked({"episodes": episodes, "steps": steps, "sweeps": sweeps}).model_dump(exclude_none=True)
    world = load(world)
    with agents_opened([algorithm]) as (text,):
        choice = choose(text, **keywords)
        setup = build_setup(world, [choice.text], cast(RunKeywords, options))
        if setup.options.order and "sweep" in dict(choice.parameters).keys() - choice.parameters.model_fields_set:
            choice = choice.changed(sweep="in-place")  # the order of a synchronous sweep changes nothing
            setup = setup.changed(algorithms=[choice.text])
        setup = setup.changed(algorithms=[_suited(choice, setup)])
        reject_unused_parameters(setup.choice)
        if _repeats_quickly(setup):
            snapshot, history = run_to_end(setup, RunLimit(**length), progress), None
        else:
            snapshot, history = run_with_history(setup, RunLimit(**length), progress)
    if setup.problem.simulator:
        return ContinuousResult(world, snapshot, history)
    kind = TextResult if world.subject.has(Capability.TEXT) else Result
    return kind(world, ResultTables.learned(snapshot), snapshot, history)


def _suited(choice: AlgorithmChoice, setup: RunSetup) -> str:
    """With the world's defaults. An exercise with typed steps takes only the features that the world states."""
    given, world = choice.parameters.model_dump(exclude_unset=True), setup.problem.dynamics
    if not setup.options.experience:
        return with_defaults(choice.spelled_out(given), world)
    has_own = "features" not in given and world_defaults(choice, world).get("features") == "world"
    return (choice.changed(features="world") if has_own else choice).text


def _repeats_quickly(setup: RunSetup) -> bool:
    """Whether its history can wait until it is asked for. Any other run is slow enough to record it for nothing."""
    algorithm = setup.choice.algorithm
    is_own_world = setup.subject.has(Capability.TABLE) or setup.subject.has(Capability.SIMULATOR)
    return (algorithm.exactly_repeatable or algorithm.plans) and not algorithm.shortest_slice and is_own_world
