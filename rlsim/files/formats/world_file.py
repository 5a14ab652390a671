"""The world file: one world or landscape as JSON."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.core.subject import Subject
from rlsim.files.atomic_write import write_atomically
from rlsim.files.formats.transitions_json import transitions_json
from rlsim.files.json_text import check_version, json_text

FORMAT = "rlsim-world"
VERSION = 1


def subject_from_data(data: Mapping[str, Any], where: str = "") -> Subject:
    """The world or landscape that a file's data describes. Its shape is checked; its faults are left to show."""
    with error_location(where):
        if data.get("format", FORMAT) != FORMAT:
            raise InputError(f"format: should be {FORMAT!r}, not {data['format']!r:.60}. Open a world file.")
        check_version(data, VERSION)
        kind = data.get("kind")
        if kind is None:
            raise InputError(f'the key "kind" is missing. Add it, as one of {", ".join(KINDS)}.')
        if (kind := str(kind).strip().lower()) not in KINDS:
            raise InputError(f"kind: there is no kind {kind!r:.60}. {did_you_mean(kind, KINDS)}")
        return subject_class(kind).checked({**data, "kind": kind})


def subject_data(subject: Subject) -> dict[str, Any]:
    """Plain data for a file. Defaults are written out, so that it shows its conventions; empty keys are not."""
    fields = type(subject).model_fields
    unused = {name for name, field in fields.items() if field.default in ("", (), {}) and not getattr(subject, name)}
    return subject.model_dump(mode="json", exclude_none=True, exclude=unused)


def world_text(subject: Subject) -> str:
    if (transitions := getattr(subject, "transitions", None)) is None:
        return json_text(subject_data(subject))
    rest = subject_data(subject.changed(transitions=[]))
    return json_text(rest, transitions=transitions_json(transitions))


def write_world(path: str | Path, subject: Subject) -> None:
    write_atomically(path, world_text(subject))


KINDS = {
    "grid": "rlsim.worlds.grid:Grid",
    "bandit": "rlsim.worlds.bandit:Bandit",
    "blackjack": "rlsim.worlds.blackjack:Blackjack",
    "graph": "rlsim.worlds.graph:Graph",
    "landscape": "rlsim.optimization.landscapes.model:Landscape",
}


def subject_class(kind: str) -> type[Subject]:
    model: type[Subject] = resolve_name(KINDS[kind])
    return model
