"""The key file, which a teacher keeps, and the roster beside it."""

from pathlib import Path

from rlsim.assignments.assignment import AnswerKey
from rlsim.core.errors import InputError, error_location
from rlsim.core.paths import expand_home
from rlsim.files.json_text import check_version, json_text, read_json
from rlsim.files.read import declares_format
from rlsim.files.tables.reader import read_delimited

FORMAT = "rlsim-key"
VERSION = 1
ROSTER = "roster.csv"

_HEADINGS = {"student": ("name", "id", "file", "login"), "variant": ("version",)}


def is_key(path: str | Path) -> bool:
    return declares_format(path, FORMAT)


def read_key(path: str | Path) -> AnswerKey:
    data = read_json(path)
    with error_location(path):
        if data.get("format") != FORMAT:
            raise InputError("this is no key. Choose the key.json that was made with the worksheets.")
        check_version(data, VERSION)
        return AnswerKey.checked(data)


def key_text(key: AnswerKey) -> str:
    return json_text(key.model_dump(mode="json"))


def read_roster(key_path: str | Path) -> dict[str, int]:
    """Each student's variant, if there is a roster beside the key."""
    path = expand_home(key_path).with_name(ROSTER)
    if not path.exists():
        return {}
    roster: dict[str, int] = {}
    with error_location(path):
        table = read_delimited(path).columns(_HEADINGS)
        for row, (student, variant) in enumerate(zip(table.names("student"), table.numbers("variant"), strict=True)):
            if not variant.is_integer() or roster.setdefault(student, int(variant)) != variant:
                raise InputError(f"{table.place(row)}: give {student!r:.60} one variant, as a whole number.")
    return roster
