"""The numbers that a scene's reveals set. Each key is one of the world's, or else a parameter of the algorithm."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rlsim.algorithms.catalogue import choose
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.model import FrozenModel
from rlsim.core.subject import Subject
from rlsim.runs.options import RunOptions

Model = TypeVar("Model", bound=FrozenModel)
Keys = Mapping[str, Any]
Setting = tuple[Subject, RunOptions]


def with_reveals(now: Setting, original: Setting, made: Keys, wanted: Keys) -> Setting:
    """Replace the keys that reveals have set (`made`) with those `wanted`. A key that was edited since is kept.

    `original` is how the scene opens. If the user has chosen another algorithm since, that keeps its parameters.
    """
    (subject, options), first = now, choose(original[1].algorithms[0])
    parameters = first.parameters.names_by_key().keys() - subject.names_by_key().keys()
    world_keys = ({key: keys[key] for key in keys if key not in parameters} for keys in (made, wanted))
    subject = _replaced(subject, original[0], *world_keys)
    choice = choose(options.algorithms[0])
    if choice.algorithm.name == first.algorithm.name:
        own_keys = ({key: keys[key] for key in keys if key in parameters} for keys in (made, wanted))
        if (changed := _replaced(choice.parameters, first.parameters, *own_keys)) != choice.parameters:
            text = AlgorithmChoice(choice.algorithm, changed).text
            options = options.changed(algorithms=(text, *options.algorithms[1:]))
    return subject, options


def _replaced(model: Model, original: Model, made: Keys, wanted: Keys) -> Model:
    shown, names = original.changed(**made) if made else original, original.names_by_key()
    gone = (names.get(key, key) for key in made.keys() - wanted.keys())
    changes = {name: getattr(original, name) for name in gone if getattr(model, name) == getattr(shown, name)}
    changes |= {key: value for key, value in wanted.items() if key not in made or made[key] != value}
    return model.changed(**changes) if changes else model
