"""The world file, which holds one world or landscape as JSON, and the built-in worlds, which are such files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.core.subject import Subject
from rlsim.files.atomic_write import write_atomically
from rlsim.files.json_text import ENTRY_SEPARATOR, check_version, compact_json, json_block, json_numbers, json_text

if TYPE_CHECKING:
    from rlsim.worlds.graph.transitions import Transitions

FORMAT = "rlsim-world"
VERSION = 1
_BATCH = 4096  # the number of a graph's rows that are turned into text at once
KINDS = {
    "grid": "rlsim.worlds.grid:Grid",
    "bandit": "rlsim.worlds.bandit:Bandit",
    "blackjack": "rlsim.worlds.blackjack:Blackjack",
    "graph": "rlsim.worlds.graph:Graph",
    "recipe": "rlsim.worlds.recipes:Recipe",
    "continuous": "rlsim.worlds.continuous:ContinuousWorld",
    "text": "rlsim.worlds.text:TextWorld",
    "landscape": "rlsim.optimization.landscapes.model:Landscape",
}


def subject_from_data(data: Mapping[str, Any], where: str = "") -> Subject:
    """The world or landscape in a file's data. Only its shape is checked, so it may still have faults."""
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
    """Plain data for a file. Defaults are written out, to show the conventions, but empty keys are left out."""
    subject = subject.as_saved()
    fields = type(subject).model_fields
    unused = {name for name, field in fields.items() if field.default in ("", (), {}) and not getattr(subject, name)}
    return subject.model_dump(mode="json", exclude_none=True, exclude=unused)


def world_text(subject: Subject) -> str:
    subject = subject.as_saved()
    if (transitions := getattr(subject, "transitions", None)) is None:
        return json_text(subject_data(subject))
    rest = subject_data(subject.changed(transitions=[]))
    return json_text(rest, transitions=_transitions_json(transitions))


def write_world(path: str | Path, subject: Subject) -> None:
    write_atomically(path, world_text(subject))


def subject_class(kind: str) -> type[Subject]:
    model: type[Subject] = resolve_name(KINDS[kind])
    return model


def _transitions_json(transitions: "Transitions") -> str:
    """A graph's rows, one a line and without defaults. Working a column at a time is many times quicker."""
    numbered = transitions.numbered
    states, actions = (
        np.array(list(map(compact_json, names)), object) for names in (numbered.states, numbered.actions)
    )
    sources, actions, targets = '{"from": ' + states, ', "action": ' + actions, ', "to": ' + states

    def lines(rows: slice) -> str:
        p, reward = transitions.p[rows], transitions.reward[rows]
        columns = (
            sources[numbered.source[rows]].tolist(),
            actions[numbered.action[rows]].tolist(),
            targets[numbered.target[rows]].tolist(),
            [', "p": ' + text if value != 1 else "" for value, text in zip(p, json_numbers(p), strict=True)],
            [', "reward": ' + text if value != 0 else "" for value, text in zip(reward, _rewards(reward), strict=True)],
            [', "ends": true}' if ends else "}" for ends in transitions.ends[rows]],
        )
        return ENTRY_SEPARATOR.join(map("".join, zip(*columns, strict=True)))

    return json_block([lines(slice(first, first + _BATCH)) for first in range(0, len(transitions), _BATCH)], "[]")


def _rewards(rewards: Sequence[Any]) -> list[str]:
    if set(map(type, rewards)) <= {int, float}:
        return json_numbers(rewards)
    return [compact_json(each if isinstance(each, int | float) else each.model_dump(mode="json")) for each in rewards]
