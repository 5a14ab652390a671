"""What a study or a family of curves can vary: a parameter, a key of the world, an action's chance or the seed."""

from collections.abc import Sequence

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.core.subject import Subject
from rlsim.mdp.table import MDP
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup

WORLD = "world."  # before a key of the world; needed only if an algorithm has a parameter of the same name
POLICY = "policy."  # before an action, whose chance under the given policy is varied
SEED = "seed"


def world_key(key: str, algorithms: Sequence[str]) -> str:
    """The world's own name for a varied key. It is empty if the key belongs to something else."""
    is_parameter = any(key.rstrip("_") in choose(text).parameters.names_by_key() for text in algorithms)
    return "" if is_parameter or key == SEED or key.startswith(POLICY) else key.removeprefix(WORLD)


def competitor_setups(setup: RunSetup, comparison: CurveComparison) -> list[list[RunSetup]]:
    """For each curve its setup, or in a study one for each of its points."""
    variants, groups = _Variants(setup, comparison), []
    for curve in comparison.curves:
        own = setup.changed(algorithms=(comparison.algorithms[curve.row],), experience=())
        family = {comparison.family.parameter: curve.value} if comparison.family and curve.value is not None else {}
        study = comparison.studies[curve.row] if comparison.studies else None
        points = [{study.parameter: value} for value in study.values] if study else [{}]
        groups.append([variants.of(own, family | point) for point in points])
    return groups


class _Variants:
    """Makes the setups of one comparison. Those with the same world share its table and its exact answer."""

    def __init__(self, setup: RunSetup, comparison: CurveComparison) -> None:
        self._world_keys = {key: world_key(key, comparison.algorithms) for key in comparison.varied}
        self._worlds: dict[tuple[tuple[str, float], ...], CompiledWorld] = {}
        for key, own in self._world_keys.items():
            if own:
                _check_world_key(own, setup.subject, () if key.startswith(WORLD) else comparison.algorithms)

    def of(self, setup: RunSetup, values: dict[str, float]) -> RunSetup:
        if of_world := {self._world_keys[key]: value for key, value in values.items() if self._world_keys[key]}:
            setup = setup.changed(self._world(setup, of_world))
        for key, value in values.items():
            if key == SEED:
                setup = setup.changed(seed=value)
            elif key.startswith(POLICY):
                setup = setup.changed(
                    policy=_policy_with_probability(setup.problem.mdp, key.removeprefix(POLICY), value)
                )
            elif not self._world_keys[key]:
                setup = setup.changed(algorithms=(choose(setup.options.algorithms[0], **{key: value}).text,))
        return setup

    def _world(self, setup: RunSetup, keys: dict[str, float]) -> CompiledWorld:
        if (name := tuple(keys.items())) not in self._worlds:
            whole = {key: int(value) if value.is_integer() else value for key, value in keys.items()}
            with error_location("the world"):
                self._worlds[name] = CompiledWorld(setup.subject.changed(**whole), setup.options.seed)
        return self._worlds[name]


def _check_world_key(key: str, subject: Subject, algorithms: Sequence[str]) -> None:
    if key not in subject.names_by_key():
        parameters = [each for text in algorithms for each in choose(text).parameters.names_by_key()]
        hint = did_you_mean(key, dict.fromkeys([*parameters, *(name for name, _, _ in subject.knobs()), SEED]))
        kinds = "neither a parameter of these algorithms nor" if algorithms else "not"
        raise InputError(f"{key!r:.60} is {kinds} a key of the world. {hint}")


def _policy_with_probability(mdp: MDP, action: str, probability: float) -> dict[str, dict[str, float]]:
    """The policy that takes the action with this chance wherever there is a choice. The others share the rest."""
    if action not in mdp.action_names:
        raise InputError(f"{POLICY}{action:.60}: there is no such action. {did_you_mean(action, mdp.action_names)}")
    if not 0 <= probability <= 1:
        raise InputError(f"{POLICY}{action}: a probability should be from 0 to 1, not {probability:g}.")
    policy = {}
    for state in mdp.live.nonzero()[0].tolist():
        names = [mdp.action_name(pair) for pair in mdp.pairs(state)]
        own = {action: probability} if action in names and len(names) > 1 else {}
        policy[mdp.states[state]] = dict.fromkeys(names, (1 - sum(own.values())) / (len(names) - len(own))) | own
    return policy
