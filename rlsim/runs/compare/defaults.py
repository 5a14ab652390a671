"""What is worth comparing on a world: what its file names, and otherwise what suits its table."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from rlsim.algorithms.catalogue import choose, choose_built_in, with_defaults
from rlsim.core.errors import InputError, error_location
from rlsim.core.model import Knob
from rlsim.core.subject import Subject
from rlsim.runs.compare.spec import MAX_BOARDS, ComparisonSpec, Competitor, CurveComparison, ParameterStudy
from rlsim.worlds.continuous.simulator import Dynamics, Simulator
from rlsim.worlds.world import opens_with

_MAX_STATES_BY_EPISODE = 2_500  # on a larger world, one untrained episode may take millions of steps
_STUDIED_VALUES = 10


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


def as_study(comparison: CurveComparison, parameter: str | None = None) -> ComparisonSpec:
    """The same algorithms over a parameter: by default, one in which they differ. It takes fewer runs of each value."""
    knobs = study_parameters(comparison.algorithms)
    if not knobs:
        return as_study(comparison.changed(algorithms=_with_most_knobs(comparison.algorithms)))
    given = [choose(text).parameters.model_dump() for text in comparison.algorithms]
    key = parameter or max(knobs, key=lambda key: (len({each[key] for each in given}) > 1, knobs[key].main))
    low, high = knobs[key].span or (0, 1)
    study = study_of(comparison.algorithms, key, max(low, high / 100) if knobs[key].log else low, high, _STUDIED_VALUES)
    if parameter:
        return ComparisonSpec(comparison=comparison.changed(study=study), log_x=knobs[key].log)
    # Those that differ only in the parameter would all give the same curve.
    distinct = {choose(text, **{key: study.values[0]}).text: text for text in comparison.algorithms}
    runs = max(comparison.runs // 5, min(comparison.runs, 10))
    asked = comparison.changed(study=study, algorithms=tuple(distinct.values()), runs=runs)
    return ComparisonSpec(comparison=asked, log_x=knobs[key].log)


def study_parameters(algorithms: Sequence[str]) -> dict[str, Knob]:
    """The numeric parameters that all these algorithms have, and use."""
    each = [
        {field.alias or name: knob for name, field, knob in own.knobs() if knob.span and name not in own.idle_knobs()}
        for own in (choose(text).parameters for text in algorithms)
    ]
    return {key: knob for key, knob in each[0].items() if all(key in others for others in each)}


def study_of(algorithms: Sequence[str], parameter: str, low: float, high: float, count: int) -> ParameterStudy:
    """Values spaced as on the parameter's own slider."""
    knobs = choose(algorithms[0]).parameters.knobs()
    field, knob = next((field, knob) for name, field, knob in knobs if (field.alias or name) == parameter)
    by_ratio, whole = knob.log and min(low, high) > 0, field.annotation is int
    spaced = np.geomspace(low, high, count) if by_ratio else np.linspace(low, high, count)
    digits = 2 if by_ratio and (high / low) ** (1 / count) > 1.2 else 6  # round numbers, where they stay apart
    inner = [float(f"{value:.{digits}g}") for value in spaced[1:-1]]
    values = {float(round(value) if whole else value) for value in (low, *inner, high)}
    return ParameterStudy(parameter=parameter, values=tuple(sorted(values)))


def _with_most_knobs(algorithms: Sequence[str]) -> tuple[str, ...]:
    """Where they have no parameter in common: those that share one with the best-equipped of them."""
    kept = [max(algorithms, key=lambda text: len(study_parameters([text])))]
    for text in algorithms:
        kept += [text] if text not in kept and study_parameters([*kept, text]) else []
    return tuple(kept)
