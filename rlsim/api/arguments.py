"""Reading the arguments that `run`, `compare` and `evaluate` share. Each may be a file or Python data."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from rlsim.api.result import Result
from rlsim.api.world import World
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.errors import InputError, error_location
from rlsim.files.formats.policy_file import PolicyDict, match_policy_names, policy_from_data, read_policy
from rlsim.files.importers.experience import experience_from_rows, read_experience
from rlsim.files.importers.initial_values import initial_values_from_data, read_initial_values
from rlsim.files.name_matcher import NameMatcher
from rlsim.mdp.policies import NamedPolicy, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.options import RunOptions

if TYPE_CHECKING:
    from rlsim.runs.setup import RunSetup

PolicyLike = str | Path | NamedPolicy | Result  # a string is one of `POLICY_KEYWORDS`, or a path

POLICY_KEYWORDS = ("uniform", "optimal", "painted")


class RunKeywords(TypedDict, total=False):
    """The keywords that `run` and `compare` share."""

    seed: int
    max_episode_steps: int | None
    policy: PolicyLike  # what prediction evaluates, and where policy iteration starts
    experience: str | Path | Iterable[Sequence[Any] | Mapping[str, Any]] | None  # with a CSV file's columns
    table: str | Path | Mapping[str, Any] | None  # starting values, as {"values": ...} or {"q": ...}
    order: Sequence[str]  # the states that a sweep takes first
    starts: Sequence[str]  # the states in which episodes begin


def build_setup(world: World, algorithms: Sequence[str], given: RunKeywords) -> "RunSetup":
    from rlsim.runs.setup import RunSetup

    seed = given.get("seed", 0)
    problem = world.problem(seed)
    mdp, matcher = problem.mdp, NameMatcher(problem.mdp)
    options: dict[str, Any] = {"algorithms": algorithms, "seed": seed}
    options["max_episode_steps"] = given.get("max_episode_steps")
    options["policy"] = resolve_policy(given.get("policy", "uniform"), mdp)
    options["order"] = _states(given.get("order", ()), matcher)
    options["starts"] = _states(given.get("starts", ()), matcher)
    if isinstance(experience := given.get("experience"), str | Path):
        options["experience"] = read_experience(experience, mdp)
    elif experience is not None:
        options["experience"] = experience_from_rows(experience, mdp)
    if isinstance(table := given.get("table"), str | Path):
        options |= dict(read_initial_values(table, mdp))
    elif table is not None:
        options |= dict(initial_values_from_data(table, mdp))
    return RunSetup(problem, RunOptions.checked(options))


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
    if isinstance(policy, str | Path):
        where, named = str(policy), read_policy(policy, mdp)
    elif isinstance(policy, Mapping | Result):
        data = policy.policy if isinstance(policy, Result) else policy
        where, named = "", match_policy_names(policy_from_data(data), mdp)
    else:
        raise InputError(f"a policy is a path, a result, or actions by state, not {policy!r:.60}.")
    with error_location(where):
        policy_from_names(mdp, named)
    return named


def _states(names: Sequence[str], matcher: NameMatcher) -> list[str]:
    return [matcher.state(str(name)) for name in ([names] if isinstance(names, str) else names)]
