"""Names for the states, actions and arms that a user adds or renames."""

from collections.abc import Collection
from itertools import chain, count
from string import ascii_uppercase

from rlsim.core.errors import InputError


def unused_name(taken: Collection[str]) -> str:
    """The next free letter, or the next free number where the names so far are numbers or the letters run out."""
    numbered = bool(taken) and all(name.isdecimal() for name in taken)
    numbers = map(str, count(len(taken)))
    return next(name for name in chain("" if numbered else ascii_uppercase, numbers) if name not in taken)


def validate_name(typed: str, taken: Collection[str], thing: str) -> str:
    """The name that was typed, or an `InputError` if it is blank or in use."""
    name = typed.strip()
    if not name:
        raise InputError(f"every {thing} needs a name. Type one.")
    if name in taken:
        raise InputError(f"another {thing} is already named {name!r}. Choose a different name.")
    return name
