"""Short names for the things being compared, which say only what tells them apart."""

import re
from collections.abc import Collection, Sequence

from rlsim.algorithms.catalogue import choose
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.model import FrozenModel
from rlsim.core.subject import Subject
from rlsim.runs.compare.spec import Competitor
from rlsim.runs.setup import RunSetup


def knob_titles(kind: type[FrozenModel]) -> dict[str, str]:
    """Each parameter's title, by its key in an algorithm's text: "alpha" gives "Step size α"."""
    return {field.alias or name: f"{field.title} {knob.symbol}".strip() for name, field, knob in kind.knobs()}


def algorithm_labels(texts: Sequence[str], studied: Collection[str] = ()) -> list[str]:
    """Each algorithm's title, with the parameters in which it differs from others of its name, unless `studied`."""
    choices = [choose(text) for text in texts]
    return [
        _label(choice, [each for each in choices if each.algorithm is choice.algorithm], studied) for choice in choices
    ]


def board_captions(boards: Sequence[Competitor], subject: Subject) -> list[str]:
    """The boards' labels, each with its own value of every key of the world that any of them changes."""
    varied = [(name, field) for name, field, _ in subject.knobs() if any(name in board.world for board in boards)]
    captions = []
    for label, board in zip(algorithm_labels([board.algorithm for board in boards]), boards, strict=True):
        values = [f"{field.title} {_text(board.world.get(name, getattr(subject, name)))}" for name, field in varied]
        captions.append(" · ".join([*values, label]))
    return captions


def conditions(setup: RunSetup, texts: Sequence[str] = (), studied: Collection[str] = ()) -> tuple[str, ...]:
    """What a figure must state to be repeatable: a line for the world and the seed, and one for each algorithm.

    `texts` are the algorithms, if not the setup's own. A `studied` key has many values, and so is left out.
    """
    world = [*_settings(setup.subject, studied), *([] if "seed" in studied else [f"seed {setup.options.seed}"])]
    lines = [f"{setup.subject.name or setup.subject.kind.capitalize()}: {', '.join(world)}"]
    for choice in map(choose, texts) if texts else setup.choices:
        settings = ", ".join(_settings(choice.parameters, studied))
        lines.append(f"{choice.algorithm.title}: {settings}" if settings else choice.algorithm.title)
    return tuple(dict.fromkeys(lines))


def _settings(model: FrozenModel, without: Collection[str]) -> list[str]:
    """The main knobs, and any other that has an effect and is not at its default."""
    return [
        f"{knob.symbol or str(field.title).lower()} = {_text(value, knob.zero)}"
        for name, field, knob in model.knobs()
        if (value := getattr(model, name)) is not None and (knob.main or value != field.default)
        if (field.alias or name) not in without and name not in model.idle_knobs()
    ]


def _label(choice: AlgorithmChoice, namesakes: list[AlgorithmChoice], without: Collection[str]) -> str:
    differing = [
        f"{knob.symbol or str(field.title).lower()} = {_text(getattr(choice.parameters, name), knob.zero)}"
        for name, field, knob in choice.parameters.knobs()
        if len({getattr(each.parameters, name) for each in namesakes}) > 1 and (field.alias or name) not in without
    ]
    return ", ".join([choice.algorithm.title, *differing])


def _text(value: object, zero: str = "") -> str:
    if zero and value == 0:
        return zero
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}".replace("-", "−") if isinstance(value, float | int) else re.sub("^visits:", "1/n^", str(value))
