"""What a student's file holds, whatever its form. Nothing here knows the questions."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from rlsim.assignments.answer_forms import COLUMNS, SHEET_TITLE
from rlsim.assignments.assignment import QUESTION_NAMES
from rlsim.assignments.marking.lenient_json import parse_typed_json
from rlsim.core.errors import InputError
from rlsim.files.formats.policy_file import VERSION
from rlsim.files.json_text import check_version
from rlsim.files.number_parser import looks_like_number
from rlsim.files.tables.reader import SEPARATORS, DelimitedText, to_delimited
from rlsim.files.tables.zip_archives import is_archive, workbook_text

_VARIANT = re.compile(r"(?<![a-z])variant[\s_-]*(\d{1,9})", re.IGNORECASE)
_OTHER_NAMES = {"v": "values", "value": "values", "q-values": "q", "pi": "policy", "returns": "return"}
_HEADINGS = {
    **{name: name for name in COLUMNS},
    **dict.fromkeys(("state", "s", "cell"), "state"),
    **dict.fromkeys(("action", "a", "move", "policy"), "action"),
    **dict.fromkeys(("value", "values", "v"), "value"),
    **dict.fromkeys(("q", "qvalue"), "q"),
    **dict.fromkeys(("probability", "p", "prob"), "probability"),
}
_MAX_TITLE_ROWS, _MAX_ROWS = 60, 200_000


@dataclass
class Submission:
    parts: dict[str, Any] = field(default_factory=dict)  # by question, nested as in the JSON form
    labelled: dict[str, dict[str, str]] = field(default_factory=dict)  # by question and label, as in the spreadsheet
    variant: int | None = None  # the one that it says it answers
    world: Any = None  # an exported file holds one, which is never used for marking
    algorithm: str | None = None  # of an exported file
    drawing: str = ""  # text in neither form, which may be a policy drawn as a map or a chart


def read_submission(data: bytes) -> Submission:
    if data.startswith(b"%PDF"):
        raise InputError("this is a PDF, which rlsim does not read. Hand in the answer file, as .xlsx or .json.")
    text = to_delimited(workbook_text(data, SHEET_TITLE) if is_archive(data) else data).text
    if not text.strip():
        raise InputError("it is empty.")
    if re.match(r"\s*<(!doctype|html|p\b|div\b)", text, re.IGNORECASE):  # pasted into a course site's text box
        from bs4 import BeautifulSoup

        text = BeautifulSoup(text, "html.parser").get_text("\n")
    has_object = re.search(r"\A\s*\{|\{[^{}]{1,300}:", text[:10_000])
    return _from_object(parse_typed_json(text)) if has_object else _from_table(DelimitedText(text))


def parse_variant_number(text: str) -> int | None:
    """The number in a name such as "variant-07". If a path has several, the last one counts."""
    found = _VARIANT.findall(text)
    return int(found[-1]) if found else None


def without_variant(text: str) -> str:
    return _VARIANT.sub(" ", text)


def _question_name(key: str) -> str:
    name = re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", key).strip(" .:").lower())
    return _OTHER_NAMES.get(name, name)


def _variant(said: Any) -> int | None:
    found = re.fullmatch(r"(?:variant)?[\s_-]*(\d{1,9})(?:[.,]0*)?", str(said).strip().lower())
    return int(found[1]) if found else None


def _from_object(data: dict[str, Any]) -> Submission:
    check_version(data, VERSION)
    if str(data.get("format")).startswith("rlsim-") and data["format"] != "rlsim-policy":
        raise InputError(f"this is the {data['format'].removeprefix('rlsim-'):.20} file, which holds no answers.")
    named = {_question_name(key): value for key, value in data.items()}
    world, source = data.get("world"), data.get("source")
    variant = _variant(named.pop("variant", None))
    if variant is None and isinstance(world, dict):
        variant = parse_variant_number(str(world.get("name")))
    parts: dict[str, Any] = {name: value for name, value in named.items() if name in QUESTION_NAMES}
    if not parts and (table := {key: value for key, value in data.items() if _question_name(key) != "variant"}):
        parts = {_kind_of(table): table}
    algorithm = source.get("algorithm") if isinstance(source, dict) else None
    return Submission(parts, {}, variant, world, None if algorithm is None else str(algorithm))


def _kind_of(table: Mapping[str, Any]) -> str:
    """Which question a table with no name answers, to judge by most of its entries."""
    kinds = [
        "q" if isinstance(v, dict) else "values" if looks_like_number(str(v)) else "policy" for v in table.values()
    ]
    return max(sorted(set(kinds)), key=kinds.count)


def _from_table(sheet: DelimitedText) -> Submission:
    if not (header := _header(sheet)):
        return Submission(drawing=sheet.text)
    found, name = Submission(), ""
    for row in _rows(sheet, *header):
        state, action = row.get("state", ""), row.get("action", "")
        if "answer" in row:
            name = _question_name(row.get("question", "")) or name  # an empty cell repeats the one above
            if name == "variant":
                found.variant = found.variant or _variant(row["answer"])  # an empty row may follow it
            elif row.get("asked"):
                found.labelled.setdefault(name, {})[row["asked"]] = row["answer"]
        elif state:
            # With an action column and no q column, the value column holds action values.
            q_column = "q" if "q" in row else "value" if "action" in row else ""
            if q_column in row and action:
                found.parts.setdefault("q", {}).setdefault(state, {})[action] = row[q_column]
            if q_column != "value" and row.get("value"):
                found.parts.setdefault("values", {})[state] = row["value"]
            if action and ("probability" in row or q_column not in row):
                found.parts.setdefault("policy", {}).setdefault(state, {})[action] = row.get("probability", "")
    return found


def _rows(sheet: DelimitedText, separator: str, line: int, columns: list[str]) -> Iterator[dict[str, str]]:
    """The rows under the header, by column. A row that is too long or too short is mended, so it stops nothing."""
    for number, cells in islice(sheet.rows(separator), _MAX_ROWS):
        cells = [cell.strip() for cell in cells]
        while len(cells) > len(columns) and not cells[-1]:
            cells.pop()
        # The commas of Q(2,0, up), of the state 2,0 and of the number 0,5 split cells that were typed without quotes.
        for place, name in enumerate(columns):
            while len(cells) > len(columns) and _goes_on(name, cells[place], place == len(columns) - 1):
                cells[place : place + 2] = [f"{cells[place]},{cells[place + 1]}"]
        if number > line and _columns(cells) != columns:
            yield {name: cell for name, cell in zip(columns, cells + [""] * len(columns), strict=False) if name}


def _goes_on(column: str, cell: str, is_last: bool) -> bool:
    return is_last or cell.count("(") > cell.count(")") or (column == "state" and cell.isdigit())


def _columns(cells: list[str]) -> list[str]:
    columns = [_HEADINGS.get(re.sub(r"\(.{0,40}\)|[\s_.-]", "", cell).casefold(), "") for cell in cells]
    if "policy" in map(str.lower, cells) and columns.count("action") > 1:  # an export's policy column is a probability
        columns[list(map(str.lower, cells)).index("policy")] = "probability"
    return columns


def _header(sheet: DelimitedText) -> tuple[str, int, list[str]] | None:
    for separator in SEPARATORS + " ":
        with suppress(InputError):
            for line, cells in islice(sheet.rows(separator), _MAX_TITLE_ROWS):
                named = set(columns := _columns(cells)) - {""}
                if {"asked", "answer"} <= named or ("state" in named and len(named) > 1):
                    return separator, line, columns
    return None
