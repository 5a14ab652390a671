"""What a user says about somebody else's file, and what rlsim asks where the file could mean two things."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.model import FrozenModel
from rlsim.files.number_parser import parse_number

Meaning = str | float  # one of `MEANINGS`, or the reward of a terminal cell

SPACE = "space"  # the name of a blank cell
GAP = "gap"  # what the space means where it only sets cells apart
MEANINGS = ("floor", "wall", "start", "goal", "hole", "cliff", "ice")
SKIP = "-"
COLUMNS = ("state", "action", "next_state", "probability", "reward", "ends", "episode")


class Reading(FrozenModel):
    """The options `--symbol`, `--columns` and `--estimate`."""

    symbols: dict[str, Meaning] = Field(default={})
    columns: tuple[str, ...] = ()
    estimate: bool = False

    @field_validator("symbols", mode="before")
    @classmethod
    def _check_symbols(cls, symbols: Any) -> Any:
        if not isinstance(symbols, Mapping):
            return symbols
        named = {str(symbol).strip() or SPACE: meaning for symbol, meaning in symbols.items()}
        return {symbol: _meaning(symbol, str(meaning).strip().lower()) for symbol, meaning in named.items()}

    @field_validator("columns", mode="before")
    @classmethod
    def _split_columns(cls, columns: Any) -> Any:
        return columns.split(",") if isinstance(columns, str) else columns

    @field_validator("columns")
    @classmethod
    def _check_columns(cls, columns: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(name.strip().lower() for name in columns)
        if unknown := [name for name in names if name not in (*COLUMNS, SKIP)]:
            raise ValueError(f"there is no column {unknown[0]!r:.60}. {did_you_mean(unknown[0], [*COLUMNS, SKIP])}")
        return names

    @property
    def is_given(self) -> bool:
        return bool(self.symbols or self.columns or self.estimate)


NO_READING = Reading()


def _meaning(symbol: str, text: str) -> Meaning:
    if text in MEANINGS or (symbol, text) == (SPACE, GAP):
        return text
    if (reward := parse_number(text)) is None:
        raise ValueError(f"{symbol:.60} cannot mean {text!r:.60}. Choose from {', '.join(MEANINGS)}, or a number.")
    return reward


@dataclass(frozen=True)
class FileParts:
    """A map's symbols or a table's columns, each with what it is taken to mean. The window's preview lists them."""

    symbols: Mapping[str, Meaning | None] = field(default_factory=dict)  # None where that is not known
    columns: tuple[tuple[str, str], ...] = ()  # its heading or first cell, and one of `COLUMNS` or `SKIP`


class OpenQuestion(InputError):
    """A file cannot be read until the user says what its parts mean. The message ends with the options to add."""

    def __init__(self, cause: str, parts: FileParts, advice: str = "", likely: Reading = NO_READING) -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause, self.parts, self.advice = cause, parts, advice
        self.likely = likely  # answers that the preview may try, since the user sees the outcome there

    def located(self, where: str | Path) -> Self:
        located = copy(self)
        located.args = InputError(f"{where}: {self}").args
        return located

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.parts, self.advice, self.likely), {"args": self.args}


def symbol_option(symbol: str, meaning: str) -> str:
    """The option as it is typed in a shell."""
    text = f"{symbol}={meaning}"
    quote = "" if re.fullmatch(r"[\w.+=-]+", text) else "'" if re.search(r'["$`!\\]', text) else '"'
    return f"--symbol {quote}{text}{quote}"
