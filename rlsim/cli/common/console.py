"""Text for any console. Names from users' files are never read as markup, and cannot send it control codes."""

import codecs
import io
import os
import re
import sys
import unicodedata

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

# For a console that lacks these. Diagonal arrows become their keys on a number pad.
_PLAIN = dict(zip("↑→↓←↗↘↙↖−×·─", "^>v<9317-x.-", strict=True)) | {"∞": "inf", "±": "+-", "…": "..."}


def prepare_streams() -> None:
    codecs.register_error("rlsim-plain", _plainly)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # as in a Windows program that has no console
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="rlsim-plain")


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def print_out(text: str) -> None:
    """The answer, on standard output."""
    print(printable(text), flush=True)


def print_err(text: str) -> None:
    """A remark or an error, on standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def print_json(text: str) -> None:
    """JSON is UTF-8, whatever the console is."""
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def _plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_plain, error.object[error.start : error.end])), error.end


def _plain(character: str) -> str:
    greek = unicodedata.name(character, "").partition("GREEK SMALL LETTER ")[2].lower()
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _PLAIN.get(character) or greek or unaccented or "?"
