"""Numbers as people and spreadsheets write them: `−5,0`, `1 000`, `80%`, `1/3`, `(2)`."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from rlsim.core.errors import InputError

_SIGNS = str.maketrans("−–—⁄’", "---/'")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is about one, or about a thousand
_MARKED = re.compile(r"[+-]?\d*([.,])\d+%?")
_LONGEST = 400


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that a table's unmistakable numbers use: a point, a comma, or nothing if they do not tell."""
    texts = (_plain_signs(cell) for cell in cells if "," in cell or "." in cell)
    marks = {found[1] for text in texts if (found := _MARKED.fullmatch(text)) and not _DOUBTFUL.fullmatch(text)}
    return marks.pop() if len(marks) == 1 else ""


def parse_number(cell: str, mark: str = "") -> float | None:
    """The finite number in a cell, or None. An `InputError` if it could be two numbers under this decimal mark."""
    if len(cell) > _LONGEST:
        return None
    text, scale = _plain_signs(cell), 1
    if text.startswith("(") and text.endswith(")") and "-" not in text:  # an accountant's minus
        text, scale = text[1:-1], -1
    elif text.endswith("-") and text.count("-") == 1:
        text, scale = text[:-1], -1
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), scale * 100
    above, slash, below = text.partition("/")
    top, bottom = _decimal(above.strip(), mark), _decimal(below.strip(), mark) if slash else 1.0
    if top is None or not bottom:
        return None
    value = top / bottom / scale
    return value if math.isfinite(value) else None


def require_number(text: str) -> float:
    """The number in a field, or an `InputError`."""
    if (value := parse_number(text)) is None:
        raise InputError(f"{text!r:.40} is not a number. Type one such as 0.25 or 2/3.")
    return value


def require_integer(text: str) -> int:
    """The whole number in a field, or an `InputError`. A comma can only separate thousands, as in 500,000."""
    with suppress(ValueError):  # a seed may have more digits than a float holds
        return int(text.replace(",", "") if _GROUPED.fullmatch(text.strip()) else text)
    if (value := parse_number(text, mark=",")) is None or not value.is_integer():
        raise InputError(f"{text!r:.40} is not a whole number. Type one such as 500 or 10,000.")
    return int(value)


def looks_like_number(cell: str) -> bool:
    try:
        return parse_number(cell) is not None
    except InputError:
        return True


def _plain_signs(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip().removeprefix("'")


def _decimal(text: str, mark: str) -> float | None:
    if _DOUBTFUL.fullmatch(text):
        whole, decimal = re.sub("[.,]", "", text), text.replace(",", ".")
        if "," in text and mark == ",":
            text = decimal
        elif "," in text or mark == ",":
            raise InputError(f"{text!r} could mean {float(decimal):g} or {whole}. Write {whole} or {text}0.")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    return float(text) if _PLAIN.fullmatch(text) else None
