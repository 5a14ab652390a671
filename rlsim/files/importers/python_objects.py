"""Worlds that are given as Python objects: an environment, its `P`, arrays of `(P, R)`, or a DataFrame."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from rlsim.core.errors import InputError
from rlsim.core.names import name_of
from rlsim.files.formats.world_file import subject_from_data
from rlsim.files.read import ImportResult


def is_frame(value: Any) -> bool:
    """Whether it is a pandas DataFrame. This does not import pandas, which is optional."""
    return hasattr(value, "to_csv") and hasattr(value, "columns")


def is_environment(value: Any) -> bool:
    return hasattr(value, "reset") and hasattr(value, "step") and not isinstance(value, type)


def frame_text(frame: Any, headings: bool = True) -> str:
    """A DataFrame as CSV, with tuples as the names of states. An index that only counts the rows is left out."""
    counts_rows = frame.index.names == [None] and frame.index.dtype.kind == "i"
    frame = (
        frame.copy()
        if counts_rows
        else frame.rename_axis([name or "state" for name in frame.index.names]).reset_index()
    )
    for label in frame.columns[frame.dtypes == "object"]:
        frame[label] = frame[label].map(name_of, na_action="ignore")
    return str(frame.to_csv(index=False, header=headings))


def open_object(value: Any) -> ImportResult:
    """Anything but a DataFrame, which is read as the text of a table."""
    from rlsim.files.importers import gymnasium_worlds, mdptoolbox

    if is_environment(value):
        return gymnasium_worlds.import_made(value)
    if callable(value):
        return gymnasium_worlds.import_made(_made_by(value), value)
    if isinstance(value, tuple | list) and len(value) == 2 and not isinstance(value[0], Mapping):
        return mdptoolbox.import_python_arrays({"P": value[0], "R": value[1]})
    if isinstance(value, Mapping) and "P" in value:
        return mdptoolbox.import_python_arrays(value)
    if isinstance(value, Mapping) and not _is_transition_dict(value):
        return ImportResult(subject_from_data(value))
    if isinstance(value, Mapping) or (isinstance(value, list) and value and isinstance(value[0], Mapping)):
        return gymnasium_worlds.import_transition_dict(value)
    raise InputError(
        "a world is a name, a path, a Gymnasium environment or its `P`, a pair of arrays (P, R), a DataFrame, "
        f"or what `load` returns, not {value!r:.60}."
    )


def _made_by(make: Callable[[], Any]) -> Any:
    try:
        inspect.signature(make).bind()
    except (TypeError, ValueError):
        made = None
    else:
        made = make()
    if not is_environment(made):
        raise InputError(
            f"{make!r:.60} should make an environment when called with no arguments. "
            "For a function that lists transitions, use rlsim.from_function."
        )
    return made


def _is_transition_dict(data: Mapping[Any, Any]) -> bool:
    """Whether each key leads to actions, which a world file's keys never all do."""
    return bool(data) and "kind" not in data and all(isinstance(each, Mapping | list) for each in data.values())
