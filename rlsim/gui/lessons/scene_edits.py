"""A scene with the edits that have been made on screen. Running, looking and revealing are no edits."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.files.formats.lesson_file import scene_data, scene_from_data, subject_of
from rlsim.files.formats.world_file import subject_data
from rlsim.gui.session.edit_pipeline import can_continue
from rlsim.lessons.lesson import Scene
from rlsim.runs.compare.spec import ComparisonSpec
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.dqn_run import outgrown


class EditableState(NamedTuple):
    """All of the screen that edits change."""

    subject: Subject
    options: RunOptions
    contest: ComparisonSpec | None


def edited_scene(scene: Scene, kept: EditableState, now: EditableState, revealed: Mapping[str, Any]) -> Scene:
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
            RunSetup(CompiledWorld(original), scene.options),
            RunSetup(CompiledWorld(subject), changes.get("options", scene.options)),
        )
        with suppress(InputError):  # a half-drawn world keeps its run until it is mended
            if not can_continue(old, new) or outgrown(scene.run, old, new):
                changes["run"] = None
    if scene.contest and now.contest and now.contest != kept.contest:
        changes["contest"] = now.contest
    return scene_from_data(scene_data(scene.changed(**changes))) if changes else scene


def with_reveals(subject: Subject, original: Subject, made: Mapping[str, Any], wanted: Mapping[str, Any]) -> Subject:
    """With the keys that reveals set changed from those `made` to those `wanted`. One that was edited since stays."""
    shown = original.changed(**made) if made else original
    names = {field.alias: name for name, field in type(original).model_fields.items()}
    gone = (names.get(key, key) for key in made.keys() - wanted.keys())
    changes = {name: getattr(original, name) for name in gone if getattr(subject, name) == getattr(shown, name)}
    changes |= {key: value for key, value in wanted.items() if key not in made or made[key] != value}
    return subject.changed(**changes) if changes else subject
