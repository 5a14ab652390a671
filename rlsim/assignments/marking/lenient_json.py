"""JSON as students type it, or as Python prints a dict."""

import json
import re
from typing import Any

from json_repair import repair_json

from rlsim.core.errors import InputError
from rlsim.files.json_text import parse_json

MAX_REPAIRED = 200_000  # characters

_PLAIN_QUOTES = str.maketrans("“”„«»‘’\u00a0", '"""""\'\' ')
_WRAPPERS = re.compile(r"\b(?:np|numpy)\.\w{1,12}\(([^()\n]{0,80})\)")  # NumPy prints 0.5 as np.float64(0.5)
_DICT_TYPES = re.compile(r"\bdefaultdict\(<[^{}\n]{0,200}>, *|(?<=\})\)")
_TOKEN = re.compile(
    r"""(?P<quoted>"[^"\n]*"|'[^'\n]*')
    | (?P<comment>(?://|\#)[^\n]*)
    | (?P<key>\((?:[^()\n]|\([^()\n]{0,80}\)){0,200}\)|\d{1,9},\ ?\d{1,9})(?=\s*:)
    | :[ \t]*(?P<bare>[^\s"'{\[,}](?:(?!//)[^"'{}\[\]\n,\#])*(?:,\d+(?=\s*[,}]|[ \t]*\n))?)""",
    re.VERBOSE,
)


def parse_typed_json(text: str) -> dict[str, Any]:
    """An object, from JSON that may be broken. Where it is, its numbers come back as the text that was typed."""
    try:
        return parse_json(text)
    except InputError as error:
        refusal = error
    if len(text) > MAX_REPAIRED:
        raise refusal
    text = _DICT_TYPES.sub("", _WRAPPERS.sub(r"\1", text.translate(_PLAIN_QUOTES)))
    try:
        repaired = repair_json(_TOKEN.sub(_quote_bare_text, text), return_objects=True)
    except (RecursionError, ValueError):
        raise refusal from None
    # Several objects in a row, as from several calls of print, come back as a list.
    parts = [part for part in (repaired if isinstance(repaired, list) else [repaired]) if isinstance(part, dict)]
    if not any(parts):
        raise refusal
    return {key: value for part in parts for key, value in part.items()}


def _quote_bare_text(token: re.Match[str]) -> str:
    """The library mends the structure. Left to guess at values, it would read −0.5 as 0.5, and 0.1+0.2 as 0.1."""
    if token["key"]:
        return json.dumps(token["key"], ensure_ascii=False)
    return f": {json.dumps(token['bare'].strip(), ensure_ascii=False)} " if token["bare"] else token["quoted"] or ""
