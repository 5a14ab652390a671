"""What `run`, `compare` and `evaluate` take: a policy, experience and a starting table, as files or as data."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from rlsim.api.result import Result
from rlsim.api.world import World
from rlsim.core.algorithm import Choice
from rlsim.core.errors import InputError, located
from rlsim.files.experience import read_experience, typed_experience
from rlsim.files.policy_file import Choices, policy_in, read_policy, respelt
from rlsim.files.spelling import Spelling
from rlsim.files.value_tables import read_value_tables, value_tables_in
from rlsim.mdp.policies import NamedPolicy, policy_from_names
from rlsim.mdp.table import MDP
from rlsim.runs.options import Options

if TYPE_CHECKING:
    from rlsim.runs.setup import Setup

PolicyLike = str | Path | NamedPolicy | Result  # a string is one of `POLICY_WORDS`, or a path

POLICY_WORDS = ("uniform", "optimal", "painted")


class RunOptions(TypedDict, total=False):
    """The keywords that `run` and `compare` share."""

    seed: int
    max_episode_steps: int | None
    policy: PolicyLike  # what prediction evaluates, and where policy iteration starts
    experience: str | Path | Iterable[Sequence[Any] | Mapping[str, Any]] | None  # with a CSV file's columns
    table: str | Path | Mapping[str, Any] | None  # starting values, as {"values": ...} or {"q": ...}
    order: Sequence[str]  # the states that a sweep takes first
    starts: Sequence[str]  # the states in which episodes begin


def setup_for(world: World, algorithms: Sequence[str], given: RunOptions) -> "Setup":
    from rlsim.runs.setup import Setup

    seed = given.get("seed", 0)
    problem = world.problem(seed)
    mdp, spelling = problem.mdp, Spelling(problem.mdp)
    options: dict[str, Any] = {"algorithms": algorithms, "seed": seed}
    options["max_episode_steps"] = given.get("max_episode_steps")
    options["policy"] = given_policy(given.get("policy", "uniform"), mdp)
    options["order"] = _states(given.get("order", ()), spelling)
    options["starts"] = _states(given.get("starts", ()), spelling)
    if isinstance(experience := given.get("experience"), str | Path):
        options["experience"] = read_experience(experience, mdp)
    elif experience is not None:
        options["experience"] = typed_experience(experience, mdp)
    if (table := given.get("table")) is not None:
        options |= dict(read_value_tables(table, mdp) if isinstance(table, str | Path) else value_tables_in(table, mdp))
    return Setup(problem, Options.checked(options))


def refuse_idle(choice: Choice, studied: str = "") -> None:
    """A form leaves out a parameter that does nothing. Typed, it would seem to have made no difference."""
    varied = {*choice.parameters.model_dump(exclude_defaults=True), studied}
    for name, needed in choice.parameters.idle_knobs().items():
        if name in varied:
            raise InputError(
                f"{choice.algorithm.name}: {name} does nothing unless {needed}. Add that, or leave it out."
            )


def is_word(policy: PolicyLike) -> bool:
    return isinstance(policy, str) and policy in POLICY_WORDS


def given_policy(policy: PolicyLike, mdp: MDP) -> str | Choices:
    return str(policy) if is_word(policy) else named_policy(policy, mdp)


def named_policy(policy: PolicyLike, mdp: MDP) -> Choices:
    """A whole policy in the world's own names. A file's problems are reported with its name."""
    if isinstance(policy, str | Path):
        where, named = str(policy), read_policy(policy, mdp)
    elif isinstance(policy, Mapping | Result):
        where, named = "", respelt(policy_in(policy.policy if isinstance(policy, Result) else policy), mdp)
    else:
        raise InputError(f"a policy is a path, a result, or actions by state, not {policy!r:.60}.")
    with located(where):
        policy_from_names(mdp, named)
    return named


def _states(names: Sequence[str], spelling: Spelling) -> list[str]:
    return [spelling.state(str(name)) for name in ([names] if isinstance(names, str) else names)]
