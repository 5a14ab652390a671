"""The one kind of error that is the user's to fix."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from rlsim.core.synonyms import SYNONYMS

_MAX_LISTED = 12
_MAX_SEARCHED = 5_000
_ENDLESS_WORD = re.compile(r"\S{260,}")


class InputError(ValueError):
    """Something that was typed, drawn or loaded cannot be used. The message names the place and the fix."""

    def __init__(self, message: str) -> None:
        """A word that it quotes may be of any length, and must not push the rest out of sight."""
        super().__init__(_ENDLESS_WORD.sub(lambda word: f"{word[0][:60]}…{word[0][-40:]}", message))

    def located(self, where: str | Path) -> "InputError":
        """The same error, with a place before its message."""
        return InputError(f"{where}: {self}")


@contextmanager
def error_location(where: str | Path) -> Iterator[None]:
    """Put a place, such as a file's name, before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise (error.located(where) if where else error) from None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers our name for another course's term, or the nearest known word, or else lists some."""
    words = list(islice(known, _MAX_SEARCHED))
    term = re.sub(r"[-_]", " ", word[:100].lower())
    ours = [name for name, terms in SYNONYMS.items() if term in terms and name in words]
    if near := ours or get_close_matches(word[:100].lower(), words, n=1):
        return f"Did you mean {near[0]!r}?"
    if not words:
        return "There is none to choose from."
    return f"Choose from {', '.join(words[:_MAX_LISTED])}{', …' if len(words) > _MAX_LISTED else '.'}"
