"""The lesson file, and the lessons that ship. A lesson is only data: nothing in it can name a file or an address."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlsim.algorithms.catalogue import choose_built_in
from rlsim.core.errors import InputError, error_location
from rlsim.core.paths import RESOURCES
from rlsim.core.subject import Subject
from rlsim.files.atomic_write import write_atomically
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_migration import scene_from_version_1
from rlsim.files.formats.world_file import subject_from_data
from rlsim.files.json_text import check_version, compact_json, json_block, json_object, read_json
from rlsim.files.read import declares_format
from rlsim.lessons.lesson import MAX_SCENES, DamagedScene, Lesson, SavedBoard, Scene
from rlsim.lessons.reveal_keys import with_reveals

FORMAT = "rlsim-lesson"
VERSION = 2

_FOLDER = RESOURCES / "lessons"
_WORDS = "title", "chapter", "text", "question"


def lesson_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def lesson_title(name: str) -> str:
    """The title of a shipped lesson, read without checking its scenes."""
    return str(json.loads((_FOLDER / f"{name}.json").read_bytes())["title"])


def is_lesson(name: str | Path) -> bool:
    """Whether this is the name of a shipped lesson, or a file that declares itself a lesson."""
    return name in lesson_names() or declares_format(name, FORMAT)


def open_lesson(name: str | Path) -> Lesson:
    """Open a shipped lesson by its name, or a file. A `Path` is always a file."""
    return lesson_from_data(read_json(_FOLDER / f"{name}.json" if name in lesson_names() else name), str(name))


def lesson_from_data(data: Mapping[str, Any], where: str = "") -> Lesson:
    """The lesson in a file's data. A scene that cannot be read becomes a `DamagedScene`, and the rest open."""
    with error_location(where):
        if data.get("format") != FORMAT:
            raise InputError(f"format: should be {FORMAT!r}, not {data.get('format')!r:.60}. Open a lesson file.")
        check_version(data, VERSION)
        scenes = data.get("scenes", [])
        if not isinstance(scenes, list) or len(scenes) > MAX_SCENES:
            raise InputError(f"scenes: should be a list of at most {MAX_SCENES} scenes.")
        try:  # what could not be written back would be lost on saving
            json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError):
            raise InputError("it holds a number too large for JSON, or a broken character. Remove that.") from None
        if data.get("version", 1) == 1:
            data, scenes = {**data, "version": VERSION}, list(map(scene_from_version_1, scenes))
        return Lesson.checked({**data, "scenes": [_read(scene, place) for place, scene in enumerate(scenes, 1)]})


def scene_from_data(data: Any) -> Scene:
    """The scene, after checking that its worlds can be made and that its algorithms are rlsim's own."""
    scene = Scene.checked(data).with_algorithms(lambda text: choose_built_in(text, "lesson").text)
    for board in scene.pinned:
        subject_of(board)
    setting = subject_of(scene), scene.options
    for reveal in scene.reveals:
        with error_location("reveals: set"):
            setting = with_reveals(setting, setting, {}, reveal.changes) if reveal.changes else setting
    return scene


def subject_of(board: SavedBoard) -> Subject:
    with error_location("world"):
        subject = builtin(board.world) if isinstance(board.world, str) else subject_from_data(board.world)
    with error_location("set"):
        return subject.changed(**board.changes) if board.changes else subject


def scene_data(scene: Scene | DamagedScene) -> Any:
    """A scene's data, with its text first. Every parameter is written out, so new defaults cannot change it."""
    if isinstance(scene, DamagedScene):
        return scene.data
    data = scene.with_algorithms(lambda text: choose_built_in(text, "lesson").full_text).model_dump(
        mode="json", exclude_defaults=True
    )
    if "hidden" in data.get("view", ()):  # a set has no order, and a file should be the same each time
        data["view"]["hidden"].sort()
    return {key: data[key] for key in _WORDS if key in data} | data


def write_lesson(path: str | Path, lesson: Lesson) -> None:
    """Write a lesson with one line for each key of each scene."""
    members = {key: compact_json(value) for key, value in lesson.model_dump(exclude={"scenes"}).items()}
    scenes = json_block([_scene_text(scene_data(scene)) for scene in lesson.scenes], "[]")
    write_atomically(path, json_object(members | {"scenes": scenes}))


def _read(data: Any, place: int) -> Scene | DamagedScene:
    try:
        return scene_from_data(data)
    except InputError as error:
        return DamagedScene(data=data, problem=f"Scene {place}: {error}")


def _scene_text(data: Any) -> str:
    if not isinstance(data, dict):
        return compact_json(data)
    lines = []
    for key, value in data.items():
        listed = key in ("reveals", "pinned") and isinstance(value, list)
        text = (
            json_block(list(map(compact_json, value)), "[]").replace("\n", "\n    ") if listed else compact_json(value)
        )
        lines.append(f"\n      {compact_json(key)}: {text}")
    return "{" + ",".join(lines) + "\n    }"
