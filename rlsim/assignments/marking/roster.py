"""The class roster, and which of its students a file belongs to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rlsim.assignments.marking.downloads import HandedIn, Submitter
from rlsim.assignments.marking.submission import without_variant
from rlsim.core.errors import InputError, error_location
from rlsim.files.tables.reader import DelimitedText, read_delimited
from rlsim.files.tables.writer import unescape_formula

ROSTER = "roster.csv"

_HEADINGS = {
    "student": ("name", "full name", "student name"),
    "first name": ("given name", "first"),
    "last name": ("surname", "family name", "last"),
    "variant": ("version",),
    "id": ("identifier",),
    "sid": ("student id", "id number", "sis user id", "student number"),
    "login": ("username", "sis login id"),
    "email": ("email address",),
    "file": (),
}
_IDS = "id", "sid", "login", "email", "file"
_SHORTEST_ID = 4  # a shorter one could be in a path by chance
_LONGEST_NAME = 8  # words
_ACCENT = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Student:
    name: str
    ids: tuple[str, ...] = ()
    variant: int | None = None
    shown: str = ""  # the name, with an id where two students share it


class Roster:
    def __init__(self, path: str | Path) -> None:
        self.name = Path(path).name
        with error_location(path):
            self.students = _read_students(path)
        self._exact: dict[str, list[Student]] = {}
        self._loose: dict[str, list[Student]] = {}  # without accents, or without middle names
        for student in self.students:
            words = _name_words(student.name)
            ids = {"".join(_words(each)) for each in student.ids if len(each) >= _SHORTEST_ID}
            for form in _orders(words) | ids:
                self._exact.setdefault(form, []).append(student)
            for form in {_ACCENT.sub("", form) for form in _orders(words) | _orders(words[:1] + words[1:][-1:])}:
                self._loose.setdefault(form, []).append(student)

    def owners(self, file: HandedIn) -> list[list[Student]]:
        """For each person who handed a file in, the students whom that could be. It should be exactly one."""
        named = [self._submitter(submitter) for submitter in file.submitters]
        return named if any(named) else [self._fitting(without_variant(file.own_name))]

    def _submitter(self, submitter: Submitter) -> list[Student]:
        by_id = [student for each in submitter.ids for student in self._exact.get("".join(_words(each)), [])]
        fitting = list(dict.fromkeys(by_id)) or self._fitting(submitter.name)
        return [student for student in fitting if submitter.number in student.ids] or fitting

    def _fitting(self, text: str) -> list[Student]:
        """The students whose whole name or id is in a text. If ann and ann-marie fit, the longer wins."""
        words = _words(text)
        for known, spelt in (self._exact, words), (self._loose, [_ACCENT.sub("", word) for word in words]):
            spans = {span: known[form] for span, form in _runs(spelt) if form in known}
            longest = [spans[span] for span in spans if not any(_is_inside(span, other) for other in spans)]
            if longest:  # a name and an id in one path narrow each other down
                everyone = list(dict.fromkeys(student for students in longest for student in students))
                return [student for student in everyone if all(student in each for each in longest)] or everyone
        return []


def _read_students(path: str | Path) -> list[Student]:
    sheet = read_delimited(path)
    first, _, rest = sheet.text.strip().partition("\n")
    if re.fullmatch(r"[\w ]+", first) and not DelimitedText(f"{first}\n").named(_HEADINGS) >= {"variant"}:
        sheet = DelimitedText(f"{first}\tvariant\n" + rest.replace("\n", "\t\n") + "\t")  # a single column of names
    if not sheet.named(_HEADINGS) - {"variant"}:
        raise InputError("there is no column of students. Name the columns in a line: student,variant")
    table = sheet.columns(_HEADINGS, optional=_HEADINGS)
    cells = {name: [unescape_formula(cell.strip()) for cell in column] for name, column in table.cells.items()}
    variants, students = table.numbers("variant", 0).tolist(), dict[tuple[str, ...], Student]()
    for row, variant in enumerate(variants):
        given = {name: column[row] for name, column in cells.items()}
        ids = tuple(given[name].removeprefix("Participant ") for name in _IDS if given.get(name))
        name = given.get("student") or f"{given.get('first name', '')} {given.get('last name', '')}".strip()
        if name == "Points Possible" or not (name or ids):  # Canvas's gradebook has such rows under its header
            continue
        student = Student(name or ids[0], ids, int(variant) or None)
        if not float(variant).is_integer() or students.setdefault((student.name, *ids), student) != student:
            raise InputError(
                f"{table.place(row)}: give {student.name!r:.60} one variant, as a whole number. "
                "If two students have this name, add a column id."
            )
    counts = Counter(student.name for student in students.values())
    return [
        replace(each, shown=f"{each.name} ({each.ids[0]})" if counts[each.name] > 1 and each.ids else each.name)
        for each in students.values()
    ]


def _words(text: str) -> list[str]:
    """The text's words in lower case, with accents in one Unicode form."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters).split()


def _name_words(name: str) -> list[str]:
    """With the given name first, even if it was written as "Lee, Ann"."""
    last, _, first = name.partition(",")
    return _words(f"{first} {last}")


def _orders(words: Sequence[str]) -> set[str]:
    """The words run together, with each in turn as the start of the family name: annlee and leeann."""
    return {"".join([*words[start:], *words[:start]]) for start in range(len(words))}


def _runs(words: Sequence[str]) -> Iterator[tuple[tuple[int, int], str]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
            yield (start, end), "".join(words[start:end])


def _is_inside(span: tuple[int, int], other: tuple[int, int]) -> bool:
    return span != other and other[0] <= span[0] and span[1] <= other[1]


def names_of(students: Iterable[Student]) -> str:
    return " and ".join(student.shown for student in students)
