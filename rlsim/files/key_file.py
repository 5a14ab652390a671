"""The key file, which a teacher keeps, and the roster beside it."""

from pathlib import Path

from rlsim.core.errors import InputError, located
from rlsim.core.paths import expanded
from rlsim.files.json_text import check_version, json_text, read_json
from rlsim.files.sniffing import names_format
from rlsim.files.tables import read_sheet
from rlsim.lessons.homework.assignment import Key

FORMAT = "rlsim-key"
VERSION = 1
ROSTER = "roster.csv"

_HEADINGS = {"student": ("name", "id", "file", "login"), "variant": ("version",)}


def is_key(path: str | Path) -> bool:
    return names_format(path, FORMAT)


def read_key(path: str | Path) -> Key:
    data = read_json(path)
    with located(path):
        if data.get("format") != FORMAT:
            raise InputError("this is no key. Choose the key.json that was made with the worksheets.")
        check_version(data, VERSION)
        return Key.checked(data)


def key_text(key: Key) -> str:
    return json_text(key.model_dump(mode="json"))


def read_roster(key_path: str | Path) -> dict[str, int]:
    """Each student's variant, if there is a roster beside the key."""
    path = expanded(key_path).with_name(ROSTER)
    if not path.exists():
        return {}
    roster: dict[str, int] = {}
    with located(path):
        table = read_sheet(path).columns(_HEADINGS)
        for row, (student, variant) in enumerate(zip(table.names("student"), table.numbers("variant"), strict=True)):
            if not variant.is_integer() or roster.setdefault(student, int(variant)) != variant:
                raise InputError(f"{table.place(row)}: give {student!r:.60} one variant, as a whole number.")
    return roster
