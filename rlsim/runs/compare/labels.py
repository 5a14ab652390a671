"""The words on a comparison's plot: its legend, its axis and the conditions under it."""

from rlsim.algorithms.catalogue import choose
from rlsim.core.subject import Subject
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.compare.variants import POLICY, SEED, world_key
from rlsim.runs.legend_labels import algorithm_labels, conditions, knob_titles
from rlsim.runs.setup import RunSetup

_MAX_LETTERS = 70  # a longer legend of one algorithm's curves leaves out its name


def key_title(key: str, algorithms: tuple[str, ...], subject: Subject, short: bool = False) -> str:
    """A varied key in words, such as "Step size α". A `short` one is only the symbol, where it has one."""
    if key.startswith(POLICY):
        return f"Probability of {key.removeprefix(POLICY)}"
    if key == SEED:
        return key if short else "Seed"
    of_world = world_key(key, algorithms)
    kind, own = (type(subject), of_world) if of_world else (choose(algorithms[0]).algorithm.parameters, key.rstrip("_"))
    symbols = {field.alias or name: knob.symbol or str(field.title).lower() for name, field, knob in kind.knobs()}
    return (symbols if short else knob_titles(kind)).get(own, own)


def curve_labels(comparison: CurveComparison, subject: Subject) -> dict[str, str]:
    """Each curve's name in a legend, which says only what tells it from the others."""
    texts, family, labels = comparison.algorithms, comparison.family, {}
    names = [algorithm_labels(texts, comparison.varied_by(row))[row] for row in range(len(texts))]
    if len(texts) > 1 and sum(map(len, names)) > _MAX_LETTERS and len({choose(text).algorithm for text in texts}) == 1:
        names = [name.removeprefix(f"{choose(texts[0]).algorithm.title}, ") for name in names]
    for curve in comparison.curves:
        text = texts[curve.row]
        parts = [] if family and len(texts) == 1 else [names[curve.row]]
        if family and curve.value is not None:
            value = f"{curve.value:g}".replace("-", "−")
            parts.append(f"{key_title(family.parameter, texts, subject, short=True)} = {value}")
        if len(_axis_keys(comparison)) > 1:
            parts.append(f"against {key_title(comparison.studies[curve.row].parameter, (text,), subject, short=True)}")
        labels[curve.label] = ", ".join(parts)
    return labels


def axis_title(comparison: CurveComparison, subject: Subject) -> str:
    """What a study has along its axis. It is empty for learning curves."""
    keys = _axis_keys(comparison)
    return " / ".join(key_title(key, (text,), subject, short=len(keys) > 1) for key, text in keys.items())


def comparison_conditions(setup: RunSetup, comparison: CurveComparison) -> tuple[str, ...]:
    """The settings that stay the same along each curve."""
    lines: list[str] = []
    for row, text in enumerate(comparison.algorithms):
        varied = [world_key(key, [text]) or key.rstrip("_") for key in comparison.varied_by(row)]
        lines += conditions(setup, [text], varied)
    return tuple(dict.fromkeys(lines))


def _axis_keys(comparison: CurveComparison) -> dict[str, str]:
    """Each key along the axis, with an algorithm that varies it."""
    return {study.parameter: text for study, text in zip(comparison.studies, comparison.algorithms, strict=False)}
