"""What is worth comparing on a world: what its file names, and otherwise what suits its table."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from rlsim.algorithms.catalogue import choose, choose_built_in, with_defaults
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.core.rounding import significant
from rlsim.core.subject import Subject
from rlsim.runs.compare.spec import (
    MAX_BOARDS,
    MAX_SMOOTHING,
    ComparisonSpec,
    Competitor,
    CurveComparison,
    ParameterStudy,
)
from rlsim.runs.compare.variants import WORLD, world_key
from rlsim.worlds.continuous.simulator import Dynamics, Simulator
from rlsim.worlds.world import opens_with

_MAX_STATES_BY_EPISODE = 2_500  # on a larger world, one untrained episode may take millions of steps
_STUDIED_VALUES, _FAMILY_VALUES = 10, 3
_JUMPY, _SMOOTHED_POINTS = ("return", "discounted-return", "length"), 50


class KeyRange(NamedTuple):
    """The slider of something that can be varied."""

    span: tuple[float, float]
    log: bool = False
    whole: bool = False
    main: bool = False


def usual_smoothing(comparison: CurveComparison) -> int:
    """The rewards of single episodes jump about so much that two curves of them would hide each other."""
    jumpy = comparison.metric in _JUMPY and not comparison.studies
    return min(max(1, comparison.length // _SMOOTHED_POINTS), MAX_SMOOTHING) if jumpy else 1


def _curves(*algorithms: str, smoothing: int = 1, **asked: Any) -> ComparisonSpec:
    return ComparisonSpec(comparison=CurveComparison(algorithms=algorithms, **asked), smoothing=smoothing)


def suggested_curves(subject: Subject, mdp: Dynamics | None) -> ComparisonSpec:
    """The learning curves that the world's file names, or else some that suit its table."""
    return _from_file(subject, "curves") or suited_curves(mdp)


def suggested_boards(subject: Subject, algorithms: Sequence[str]) -> ComparisonSpec:
    """The boards that the world's file names, or else one each for the first and the last of `algorithms`."""
    return _from_file(subject, "boards") or as_boards([algorithms[0], algorithms[-1]])


def suited_curves(mdp: Dynamics | None) -> ComparisonSpec:
    """A comparison that suits a table, with the default parameters for it. A world with faults has no table."""
    return _suited(mdp).with_algorithms(lambda text: with_defaults(text, mdp))


def _from_file(subject: Subject, key: Literal["curves", "boards"]) -> ComparisonSpec | None:
    if (data := getattr(opens_with(subject), key)) is None:
        return None
    with error_location(f"opens_with: {key}"):
        spec = ComparisonSpec.checked(data)
        if bool(spec.boards) != (key == "boards"):
            raise InputError('give a "comparison" under curves, and "boards" under boards.')
        for text in spec.algorithms:
            choose_built_in(text, "world")
    return spec


def _suited(mdp: Dynamics | None) -> ComparisonSpec:
    learners = "sarsa", "q-learning"
    if mdp is None:
        return _curves(*learners, episodes=500)
    if isinstance(mdp, Simulator):
        return _curves("semi-gradient-sarsa:lambda=0", "semi-gradient-sarsa", runs=20, episodes=300, smoothing=10)
    if mdp.is_bandit:
        return _curves("epsilon-greedy", "ucb", "thompson", runs=4000, steps=500, smoothing=10)
    if not mdp.can_end or mdp.state_count > _MAX_STATES_BY_EPISODE:
        return _curves(*learners, runs=50, steps=20_000, smoothing=200)
    if mdp.action_counts.max() == 1:
        return _curves("td-prediction", "mc-prediction", episodes=200, metric="rms-error")
    metric = "discounted-return" if mdp.gamma < 1 else "return"
    return _curves(*learners, "mc-on-policy", runs=200, episodes=500, metric=metric, smoothing=10)


def as_boards(algorithms: Sequence[str]) -> ComparisonSpec:
    texts = algorithms[:MAX_BOARDS] if len(algorithms) > 1 else [*algorithms] * 2
    return ComparisonSpec(boards=tuple(Competitor(algorithm=text) for text in texts))


def as_study(comparison: CurveComparison, subject: Subject | None = None) -> ComparisonSpec:
    """The same algorithms over a parameter: if possible, one in which they differ. It takes fewer runs of each value.

    If they have no parameter in common, each varies its own.
    """
    texts, runs = comparison.algorithms, max(comparison.runs // 5, min(comparison.runs, 10))
    if not (knobs := variable_keys(texts)):
        own = [first_study([text], subject) for text in texts]
        return ComparisonSpec(comparison=comparison.changed(own_studies=own, family=None, runs=runs))
    given = [choose(text).parameters.model_dump() for text in texts]
    key = max(knobs, key=lambda key: (len({each[key] for each in given}) > 1, knobs[key].main))
    study = usual_study(key, knobs[key])
    # Those that differ only in the parameter would all give the same curve.
    distinct = {choose(text, **{key: study.values[0]}).text: text for text in texts}
    asked = comparison.changed(study=study, algorithms=tuple(distinct.values()), family=None, runs=runs)
    return ComparisonSpec(comparison=asked, log_x=knobs[key].log)


def variable_keys(algorithms: Sequence[str], subject: Subject | None = None) -> dict[str, KeyRange]:
    """The numeric parameters that all these algorithms have and use, and then the world's numeric keys."""
    each = [_numeric_keys(choose(text).parameters) for text in algorithms]
    keys = {key: knob for key, knob in each[0].items() if all(key in others for others in each)}
    for key, knob in _numeric_keys(subject).items() if subject else ():
        keys[key if world_key(key, algorithms) else WORLD + key] = knob
    return keys


def first_study(algorithms: Sequence[str], subject: Subject | None) -> ParameterStudy:
    """A study of a main parameter that the algorithms share, or else of a key of the world."""
    if not (keys := variable_keys(algorithms) or variable_keys(algorithms, subject)):
        raise InputError("There is no number to vary, in the algorithm or in the world.")
    key = max(keys, key=lambda key: (keys[key].main, key != "alpha"))  # nearly all have α
    return usual_study(key, keys[key])


def usual_study(
    key: str, knob: KeyRange | None, span: tuple[float, float] | None = None, count: int = _STUDIED_VALUES
) -> ParameterStudy:
    """Values spaced as on the key's own slider. By default they span all of it."""
    knob = knob or KeyRange((0, 1))
    low, high = span or (max(knob.span[0], knob.span[1] / 100) if knob.log else knob.span[0], knob.span[1])
    by_ratio = knob.log and min(low, high) > 0
    spaced = np.geomspace(low, high, count) if by_ratio else np.linspace(low, high, count)
    digits = 2 if by_ratio and (high / low) ** (1 / count) > 1.2 else 6  # round numbers, where they stay apart
    inner = [significant(value, digits) for value in spaced[1:-1]]
    values = {float(round(value) if knob.whole else value) for value in (low, *inner, high)}
    return ParameterStudy(parameter=key, values=tuple(sorted(values)))


def usual_family(key: str, knob: KeyRange | None) -> ParameterStudy:
    """A few values, each of which gets a curve. A key with no slider, such as the seed, counts from 0."""
    return usual_study(key, knob or KeyRange((0, _FAMILY_VALUES - 1), whole=True), count=_FAMILY_VALUES)


def _numeric_keys(model: FrozenModel) -> dict[str, KeyRange]:
    return {
        field.alias or name: KeyRange(knob.span, knob.log, field.annotation is int, knob.main)
        for name, field, knob in model.knobs()
        if knob.span and name not in model.idle_knobs()
    }
