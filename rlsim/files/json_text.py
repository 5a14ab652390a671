"""Reading JSON strictly, and writing it in a layout that people can read."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from pydantic_core import to_json

from rlsim.core.errors import InputError, error_location
from rlsim.files.read import decode_text, read_bytes

ENTRY_SEPARATOR = ",\n    "

_WIDTH = 100
compact_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def read_json(path: str | Path) -> dict[str, Any]:
    with error_location(path):
        return parse_json(decode_text(read_bytes(path)))


def parse_json(text: str) -> dict[str, Any]:
    """A JSON object. Python's own reader would let NaN through, and keep the last of two equal keys."""
    try:
        data = json.loads(text, object_pairs_hook=_object, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
            "Look there for a missing or extra comma, bracket or double quote."
        ) from None
    except RecursionError:
        raise InputError("its brackets are nested far deeper than those of any rlsim file.") from None
    except InputError:
        raise
    except ValueError:  # Python's limit on the digits of an integer
        raise InputError("it holds a number of thousands of digits. Shorten it.") from None
    if not isinstance(data, dict):
        raise InputError('it should hold a JSON object, such as {"key": "value"}.')
    return data


def check_version(data: Mapping[str, Any], newest: int) -> None:
    """Refuse a file from a newer rlsim. Call this first, or its new keys would be reported as misspelt."""
    version = data.get("version")
    if isinstance(version, int) and version > newest:
        raise InputError(f"it is of version {version}, and this rlsim reads up to version {newest}. Update rlsim.")


def json_number(value: float) -> float | str | None:
    """Strict JSON has no infinity, so that is "inf" or "-inf". What is undefined is null."""
    return float(value) if math.isfinite(value) else None if math.isnan(value) else str(float(value))


def json_numbers(values: Sequence[float]) -> list[str]:
    """Each as JSON text. pydantic's writer finds the shortest exact digits several times as fast as `repr`."""
    text = to_json(values, inf_nan_mode="strings").decode()
    return text[1:-1].replace("Infinity", "inf").replace('"NaN"', "null").split(",") if values else []


def json_text(data: Mapping[str, Any], **written: str) -> str:
    """JSON with one key a line, and one entry a line under a long key. Keywords give values that are JSON already."""
    return json_object({key: _laid_out(value) for key, value in data.items()} | written)


def json_object(members: Mapping[str, str]) -> str:
    """A whole file, from values that are JSON text already."""
    pieces = [piece for key, text in members.items() for piece in (",\n", f"  {compact_json(key)}: ", text)]
    return "".join(["{\n", *pieces[1:], "\n}\n"])


def json_block(entries: list[str], brackets: str = "{}") -> str:
    """Entries that are JSON text already, one a line."""
    return f"{brackets[0]}\n    {ENTRY_SEPARATOR.join(entries)}\n  {brackets[1]}" if entries else brackets


def _laid_out(value: Any) -> str:
    if not isinstance(value, dict | list):
        return compact_json(value)
    if len(value) < _WIDTH and len(text := compact_json(value)) < _WIDTH and not _is_picture(value):
        return text
    if isinstance(value, list):
        return json_block([compact_json(entry) for entry in value], "[]")
    return json_block([f"{compact_json(key)}: {compact_json(entry)}" for key, entry in value.items()])


def _is_picture(value: Any) -> bool:
    """Rows of one length, such as a grid's map, read best one above the other."""
    is_text = isinstance(value, list) and all(isinstance(row, str) for row in value)
    return is_text and len(set(map(len, value))) == 1 and len(value) > 1 and len(value[0]) > 2


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {key!r:.60} is given twice in one object. Remove one.")
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise InputError(f"it holds {name}, which is no JSON number. Write a finite number.")
