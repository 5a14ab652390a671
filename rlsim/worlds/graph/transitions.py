"""A graph's transitions. Files list them as rows, but they are held as columns, which take far less memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count, repeat, starmap
from operator import is_
from typing import Annotated, Any, NamedTuple, NotRequired, Self

import numpy as np
from pydantic import ConfigDict, Field, FiniteFloat, GetCoreSchemaHandler, ValidationError, with_config
from pydantic_core import core_schema
from typing_extensions import TypedDict

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import did_you_mean
from rlsim.core.model import first_error_message
from rlsim.worlds.rewards import RandomReward, Reward

MAX_TRANSITIONS = 5_000_000

Name = Annotated[str, Field(min_length=1)]

# "from" is a keyword, so this cannot be written as a class.
Row = TypedDict(
    "Row",
    {
        "from": Name,
        "action": Name,
        "to": Name,
        "p": NotRequired[FiniteFloat],
        "reward": NotRequired[Reward],
        "ends": NotRequired[bool],
    },
)
with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))(Row)
_KEYS = tuple(Row.__annotations__)


class TransitionRow(NamedTuple):
    source: str
    action: str
    target: str
    p: float = 1.0
    reward: Reward = 0.0
    ends: bool = False  # the episode ends here, even though the target is not terminal


_DEFAULTS = TransitionRow._field_defaults


class TransitionIndices(NamedTuple):
    """The transitions with numbers for names. States, actions and pairs are numbered as they first appear."""

    states: list[str]
    actions: list[str]
    source: Ints  # per row, as are the next three
    action: Ints
    target: Ints
    pair: Ints
    first_row: Ints  # per pair


@dataclass(frozen=True)
class Transitions:
    """One column for each field of `TransitionRow`."""

    source: tuple[str, ...] = field(default=(), repr=False)
    action: tuple[str, ...] = field(default=(), repr=False)
    target: tuple[str, ...] = field(default=(), repr=False)
    p: tuple[float, ...] = field(default=(), repr=False)
    reward: tuple[Reward, ...] = field(default=(), repr=False)
    ends: tuple[bool, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, rows: Iterable[TransitionRow]) -> Self:
        return cls(*zip(*rows, strict=True))

    @property
    def columns(self) -> tuple[tuple[Any, ...], ...]:
        return self.source, self.action, self.target, self.p, self.reward, self.ends

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, row: int) -> TransitionRow:
        return TransitionRow._make(column[row] for column in self.columns)

    def __iter__(self) -> Iterator[TransitionRow]:
        return starmap(TransitionRow, zip(*self.columns, strict=True))

    def spliced(self, start: int, end: int, rows: Iterable[TransitionRow] = ()) -> Self:
        """With `rows` in the place of those from `start` to `end` − 1."""
        columns = zip(self.columns, self.of(rows).columns, strict=True)
        return self._with(old if old[start:end] == new else old[:start] + new + old[end:] for old, new in columns)

    def replaced(self, field: str, values: Mapping[int, Any]) -> Self:
        """With one field changed in some rows."""
        column = list(getattr(self, field))
        for row, value in values.items():
            column[row] = value
        return self._with(tuple(column) if name == field else getattr(self, name) for name in TransitionRow._fields)

    def without(self, rows: Iterable[int]) -> Self:
        kept = [True] * len(self)
        for row in rows:
            kept[row] = False
        return self._with(tuple(compress(column, kept)) for column in self.columns)

    def _with(self, columns: Iterable[tuple[Any, ...]]) -> Self:
        """A copy with these columns. Numbering the names is slow, so it is reused if the names are unchanged."""
        changed = type(self)(*columns)
        if "numbered" in vars(self) and all(map(is_, self.columns[:3], changed.columns[:3])):
            vars(changed)["numbered"] = self.numbered
        return changed

    @cached_property
    def probabilities(self) -> Floats:
        return np.fromiter(self.p, float, len(self))

    @cached_property
    def numbered(self) -> TransitionIndices:
        states, places = _numbering(chain(self.source, self.target))
        actions, action = _numbering(self.action)
        source, target = np.split(places, 2)
        _, first, inverse = np.unique(source * len(actions) + action, return_index=True, return_inverse=True)
        pair, first_row = first.argsort().argsort()[inverse], np.sort(first)
        return TransitionIndices(states, actions, source, action, target, pair, first_row)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        rows = core_schema.list_schema(handler.generate_schema(Row), fail_fast=True)
        written = core_schema.plain_serializer_function_ser_schema(cls._written)
        return core_schema.no_info_wrap_validator_function(cls._read, rows, serialization=written)

    @classmethod
    def _read(cls, data: Any, validate: core_schema.ValidatorFunctionWrapHandler) -> Self:
        if isinstance(data, cls):
            return data
        if isinstance(data, Sequence) and len(data) > MAX_TRANSITIONS:
            raise ValueError(f"there are {len(data):,}, and a graph can have at most {MAX_TRANSITIONS:,}.")
        try:
            rows = validate(data)
        except ValidationError as error:
            raise ValueError(_row_problem(data, error)) from None
        columns: list[Any] = [tuple(map(dict.get, rows, repeat(key), repeat(_DEFAULTS.get(key)))) for key in _KEYS]
        return cls(*columns)

    def _written(self) -> list[dict[str, Any]]:
        return [
            {
                key: value.model_dump(mode="json") if isinstance(value, RandomReward) else value
                for key, value in zip(_KEYS, row, strict=True)
                if value != _DEFAULTS.get(key)
            }
            for row in zip(*self.columns, strict=True)
        ]


def _numbering(names: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct names in order of first appearance, and the number of each of the given ones among them."""
    seen: dict[str, int] = {}
    first = np.fromiter(map(seen.setdefault, names, count()), np.int64)  # where each name first appeared
    return list(seen), (np.cumsum(first == np.arange(len(first))) - 1)[first]


def _row_problem(data: Any, error: ValidationError) -> str:
    """What is wrong with the first bad row, which is named by its state and action."""
    place = error.errors()[0]["loc"]
    row = data[int(place[0])] if place and isinstance(data, Sequence) else None
    if not isinstance(row, Mapping):
        return 'should be a list of rows such as {"from": "A", "action": "go", "to": "B"}.'
    named = [f"{word} {row[key]!r:.60}" for word, key in (("state", "from"), ("action", "action")) if key in row]
    unknown = [str(key) for key in row if key not in _KEYS]
    if unknown:
        problem = f"unknown key {unknown[0]!r}. {did_you_mean(unknown[0], _KEYS)}"
    else:
        problem = first_error_message(error).removeprefix(f"[{place[0]}].")
    return ", ".join([f"row {int(place[0]) + 1}", *named]) + f": {problem}"
