"""A scene with the edits that have been made on screen. Running, looking and revealing are no edits."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.files.lesson_file import scene_data, scene_from, subject_of
from rlsim.files.world_file import subject_data
from rlsim.gui.models.runner import can_carry_on
from rlsim.lessons.lesson import Scene
from rlsim.runs.contest import Contest
from rlsim.runs.network_run import outgrown
from rlsim.runs.options import Options
from rlsim.runs.problem import Problem
from rlsim.runs.setup import Setup


class Setting(NamedTuple):
    """All of the screen that edits change."""

    subject: Subject
    options: Options
    contest: Contest | None


def edited(scene: Scene, kept: Setting, now: Setting, revealed: Mapping[str, Any]) -> Scene:
    """With what has changed from `kept` to `now`. An `InputError` says why it would not open again."""
    changes: dict[str, Any] = {}
    original = subject_of(scene)
    if (subject := with_reveals(now.subject, original, revealed, {})) != original:
        changes |= {"world": subject_data(subject), "changes": {}}
    if now.options != kept.options:
        own_agent = any(text.partition(":")[0] not in ALGORITHMS for text in now.options.algorithms)
        changes["options"] = now.options.changed(algorithms=scene.options.algorithms) if own_agent else now.options
    if changes and scene.run:
        old, new = (
            Setup(Problem(original), scene.options),
            Setup(Problem(subject), changes.get("options", scene.options)),
        )
        with suppress(InputError):  # a half-drawn world keeps its run until it is mended
            if not can_carry_on(old, new) or outgrown(scene.run, old, new):
                changes["run"] = None
    if scene.contest and now.contest and now.contest != kept.contest:
        changes["contest"] = now.contest
    return scene_from(scene_data(scene.changed(**changes))) if changes else scene


def with_reveals(subject: Subject, original: Subject, made: Mapping[str, Any], wanted: Mapping[str, Any]) -> Subject:
    """With the keys that reveals set changed from those `made` to those `wanted`. One that was edited since stays."""
    shown = original.changed(**made) if made else original
    names = {field.alias: name for name, field in type(original).model_fields.items()}
    gone = (names.get(key, key) for key in made.keys() - wanted.keys())
    changes = {name: getattr(original, name) for name in gone if getattr(subject, name) == getattr(shown, name)}
    changes |= {key: value for key, value in wanted.items() if key not in made or made[key] != value}
    return subject.changed(**changes) if changes else subject
