"""The built-in worlds and landscapes, which are ordinary world files."""

import json
from functools import cache
from typing import Any

from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.paths import RESOURCES
from rlsim.core.subject import Subject
from rlsim.files.formats.world_file import subject_from_data

_FOLDER = RESOURCES / "worlds"


def builtin_names(kind: str | None = None) -> list[str]:
    """The names in alphabetical order, of one kind or of all."""
    names = sorted(path.stem for path in _FOLDER.glob("*.json"))
    return [name for name in names if kind is None or _data(name)["kind"] == kind]


def builtin_title(name: str) -> str:
    """The title that a menu shows. It is read without importing the model of its kind."""
    return str(_data(name).get("name", name))


def builtin(name: str) -> Subject:
    if name not in builtin_names():
        raise InputError(f"there is no built-in world {name!r:.60}. {did_you_mean(name, builtin_names())}")
    return subject_from_data(_data(name), name)


@cache
def _data(name: str) -> Any:
    return json.loads((_FOLDER / f"{name}.json").read_bytes())
