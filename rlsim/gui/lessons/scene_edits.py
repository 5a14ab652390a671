"""Applies the edits made on screen to a scene. Running, changing the view and revealing do not count as edits."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.files.formats.lesson_file import scene_data, scene_from_data, subject_of
from rlsim.files.formats.world_file import subject_data
from rlsim.lessons.lesson import Scene
from rlsim.lessons.reveal_keys import with_reveals
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.policy_gradient.run import policy_outgrown
from rlsim.runs.setup import RunSetup, can_continue
from rlsim.runs.tabular.dqn_run import outgrown


class EditableState(NamedTuple):
    """Everything on screen that an edit can change."""

    subject: Subject
    options: RunOptions
    parts: dict[str, Any]  # the editable parts that plugins register, by their keys in `Scene`


class Draft(NamedTuple):
    """The edits made on screen to the current scene, which are not yet in the lesson."""

    kept: EditableState
    now: EditableState
    revealed: Mapping[str, Any]

    def to_recover(self, scene: Scene) -> tuple[Scene, ...]:
        """The edited scene. If it cannot hold the edits, it stays as it was, and a plain scene after it has them."""
        try:
            return (edited_scene(scene, *self),)
        except InputError:
            title, world = f"Edits to {scene.title}"[:200], subject_data(self.now.subject)
            options = {"algorithms": scene.options.algorithms}
            return scene, scene_from_data({"title": title, "world": world, "options": options})


def edited_scene(scene: Scene, kept: EditableState, now: EditableState, revealed: Mapping[str, Any]) -> Scene:
    """The scene with the changes from `kept` to `now`. Raises an `InputError` if it could not be opened again."""
    changes: dict[str, Any] = {}
    original = subject_of(scene)
    subject, options = with_reveals((now.subject, now.options), (original, scene.options), revealed, {})
    if subject != original:
        changes |= {"world": subject_data(subject), "changes": {}}
    if now.options != kept.options:
        fits = _can_hold(scene, original, options.algorithms)
        changes["options"] = options if fits else options.changed(algorithms=scene.options.algorithms)
    if changes and scene.run:
        old = RunSetup(CompiledWorld(original), scene.options)
        new = RunSetup(CompiledWorld(subject), changes.get("options", scene.options))
        with suppress(InputError):  # a half-drawn world keeps its run until it is mended
            if not can_continue(old, new) or outgrown(scene.run, old, new) or policy_outgrown(scene.run, old, new):
                changes["run"] = None
    changes |= {key: new for key, new in now.parts.items() if getattr(scene, key) and new and new != kept.parts[key]}
    return scene_from_data(scene_data(scene.changed(**changes))) if changes else scene


def _can_hold(scene: Scene, subject: Subject, algorithms: tuple[str, ...]) -> bool:
    """A scene holds no student's agent, and no algorithm that lacks a parameter which its reveals set."""
    if any(text.partition(":")[0] not in ALGORITHMS for text in algorithms):
        return False
    setting = subject, scene.options.changed(algorithms=algorithms)
    try:
        for reveal in scene.reveals:
            setting = with_reveals(setting, setting, {}, reveal.changes)
    except InputError:
        return False
    return True
