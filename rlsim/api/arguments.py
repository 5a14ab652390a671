"""Reading the arguments that `run`, `compare` and `evaluate` share. Each may be a file or Python data."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from numpy.typing import ArrayLike

from rlsim.api.display.state_mapping import PolicyMapping
from rlsim.api.python_values import array_policy, is_array, python_experience, python_policy, python_table, state_names
from rlsim.api.result import HorizonResult, Result
from rlsim.api.world import World
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.files.formats.policy_file import PolicyDict, read_policy
from rlsim.files.importers.experience import read_experience
from rlsim.files.importers.initial_values import read_initial_values
from rlsim.mdp.exact.finite_horizon import PolicyByStepsLeft
from rlsim.mdp.policies import policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions

if TYPE_CHECKING:
    from rlsim.runs.setup import RunSetup

PolicyLike = str | Path | Mapping[Any, Any] | Result | ArrayLike  # a string is one of `POLICY_KEYWORDS`, or a path

POLICY_KEYWORDS = ("uniform", "optimal", "painted")


class RunKeywords(TypedDict, total=False):
    """The keywords that `run` and `compare` share."""

    seed: int
    max_episode_steps: int | None
    policy: PolicyLike  # what prediction evaluates, and where policy iteration starts
    behaviour: PolicyLike | None  # what acts while that is evaluated off-policy; it may also be "world"
    experience: str | Path | Iterable[Sequence[Any] | Mapping[str, Any]] | None  # with a CSV file's columns
    table: str | Path | Mapping[Any, Any] | Result | ArrayLike | None  # starting values, such as {"q": ...}
    order: Iterable[Hashable]  # the states that a sweep takes first
    starts: Iterable[Hashable]  # the states in which episodes begin


def build_setup(world: World, algorithms: Sequence[str], given: RunKeywords) -> "RunSetup":
    from rlsim.runs.setup import RunSetup

    for unknown in sorted(given.keys() - RunKeywords.__annotations__):
        raise InputError(f"there is no option {unknown!r}. {did_you_mean(unknown, RunKeywords.__annotations__)}")
    seed = given.get("seed", 0)
    problem = world.problem(seed)
    options: dict[str, Any] = {"algorithms": algorithms, "seed": seed}
    options["max_episode_steps"] = given.get("max_episode_steps")
    if problem.simulator:
        _refuse_by_state(given)
        return RunSetup(problem, RunOptions.checked(options))
    mdp = problem.mdp
    if (behaviour := given.get("behaviour")) is not None:
        with error_location("behaviour"):
            is_own = isinstance(behaviour, str) and behaviour == "world"
            options["behaviour"] = behaviour if is_own else resolve_policy(behaviour, mdp)
    options["policy"] = resolve_policy(given.get("policy", "uniform"), mdp)
    for key, place in ("order", "sweep order"), ("starts", "start states"):
        with error_location(place):
            options[key] = state_names(given.get(key), mdp)
    if isinstance(experience := given.get("experience"), str | Path):
        options["experience"] = read_experience(experience, mdp)
    elif experience is not None:
        options["experience"] = python_experience(experience, mdp)
    if isinstance(table := given.get("table"), str | Path):
        options |= dict(read_initial_values(table, mdp))
    elif table is not None:
        options |= dict(python_table(table, mdp))
    return RunSetup(problem, RunOptions.checked(options))


def _refuse_by_state(given: RunKeywords) -> None:
    from rlsim.runs.continuous.ring import no_named_states

    for key, value in given.items():
        is_default = value is None or (isinstance(value, str | tuple | list) and value in ("uniform", (), []))
        if key not in ("seed", "max_episode_steps") and not is_default:
            raise no_named_states(key)


def reject_unused_parameters(choice: AlgorithmChoice, studied: str = "") -> None:
    """Refuse a parameter that the other settings switch off, since changing it would seem to have no effect."""
    algorithm, varied = choice.algorithm.name, {*choice.parameters.model_dump(exclude_defaults=True), studied}
    for name, needed in choice.parameters.idle_knobs().items():
        if name in varied:
            raise InputError(f"{algorithm}: {name} does nothing unless {needed}. Add that, or leave it out.")


def resolve_policy(policy: PolicyLike, mdp: MDP) -> str | PolicyDict:
    return policy if isinstance(policy, str) and policy in POLICY_KEYWORDS else load_named_policy(policy, mdp)


def load_named_policy(policy: PolicyLike, mdp: MDP) -> PolicyDict:
    """A whole policy in the world's own names. A file's problems are reported with its name."""
    named = read_policy(policy, mdp) if isinstance(policy, str | Path) else python_policy(policy, mdp)
    with error_location(policy if isinstance(policy, str | Path) else ""):
        policy_from_names(mdp, named)
    return named


def policy_probabilities(policy: PolicyLike, problem: CompiledWorld) -> Floats:
    """Per pair. An array or a result of this very world is read without names, which is far quicker on a large one."""
    own = policy.policy if isinstance(policy, Result) else policy
    if isinstance(own, PolicyMapping) and own.mdp is problem.mdp:
        return own.numbers
    return array_policy(own, problem.mdp) if is_array(own) else problem.policy(resolve_policy(own, problem.mdp))


def policy_by_steps_left(policy: PolicyLike, problem: CompiledWorld) -> PolicyByStepsLeft:
    """Only the answer for a finite horizon depends on the steps left. With more than its own, it acts as with those."""
    if isinstance(timed := policy, HorizonResult):
        return lambda steps: policy_probabilities(timed.steps_left(min(steps, timed.horizon)), problem)
    fixed = policy_probabilities(policy, problem)
    return lambda steps: fixed
