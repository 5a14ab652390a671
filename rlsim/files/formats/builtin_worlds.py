"""The built-in worlds and landscapes, which are ordinary world files. A recipe needs none."""

import json
from functools import cache
from typing import Any

from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.paths import RESOURCES
from rlsim.core.subject import Subject
from rlsim.files.formats.textbook_examples import TEXTBOOK_EXAMPLES
from rlsim.files.formats.world_file import subject_from_data
from rlsim.worlds.recipe_catalogue import RECIPES

_FOLDER = RESOURCES / "worlds"

# The order of a course. A world's file names its topic, and topics that are not listed here come last.
_TOPICS = (
    "Bandits",
    "MDPs and planning",
    "Monte Carlo",
    "TD learning",
    "Learning and planning",
    "Function approximation",
    "Policy gradient",
    "Human feedback",
    "Optimization",
)


def builtin_names(kind: str | None = None) -> list[str]:
    """The names in alphabetical order, of one kind or of all."""
    names = sorted({*RECIPES, *(path.stem for path in _FOLDER.glob("*.json"))})
    return [name for name in names if kind is None or _data(name)["kind"] == kind]


def builtin_title(name: str) -> str:
    """The title that a menu shows. It is read without importing the model of its kind."""
    return str(_data(name).get("name", name))


def library_title(name: str) -> str:
    """The title with its place in the textbook, such as "Cliff walking (Example 6.6)"."""
    example = TEXTBOOK_EXAMPLES.get(name, "").replace(" ", "\N{NO-BREAK SPACE}")
    return f"{builtin_title(name)} ({example})" if example else builtin_title(name)


def builtin_topics() -> dict[str, list[str]]:
    """The names under each topic, in the order of their titles."""
    topics: dict[str, list[str]] = {topic: [] for topic in _TOPICS}
    for name in sorted(builtin_names(), key=builtin_title):
        topics.setdefault(_data(name).get("topic", "More worlds"), []).append(name)
    return {topic: names for topic, names in topics.items() if names}


def builtin_keywords(name: str) -> str:
    """What a search finds it by: its name, and the words at the top of its file, such as its kind."""
    words = (value for key, value in _data(name).items() if isinstance(value, str) and key != "format")
    return " ".join([name, *words, TEXTBOOK_EXAMPLES.get(name, "")])


def builtin(name: str) -> Subject:
    if name not in builtin_names():
        raise InputError(f"there is no built-in world {name!r:.60}. {did_you_mean(name, builtin_names())}")
    return subject_from_data(_data(name) | {"topic": ""}, name)  # a copy that the user saves is in no library


@cache
def _data(name: str) -> Any:
    if (file := _FOLDER / f"{name}.json").exists():
        return json.loads(file.read_bytes())
    return {"kind": "recipe", "recipe": name, "name": name.replace("-", " ").capitalize()}
