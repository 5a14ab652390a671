"""Frozen, validated data. Forms, command options, schemas and docs are all made from these models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from rlsim.core.errors import InputError, suggestion


@dataclass(frozen=True)
class Knob:
    """Marks a field as one that a form offers. Its label and tooltip are the field's title and description."""

    symbol: str = ""
    span: tuple[float, float] | None = None  # of the slider; a typed number may go as far as the field allows
    log: bool = False
    main: bool = False  # in sight, rather than folded away


class Model(BaseModel):
    """Data that cannot change, and that refuses unknown keys by suggesting the nearest known one."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in keys and key not in cls.model_fields:
                    raise ValueError(f"unknown key {key!r}. {suggestion(str(key), keys)}")
        return data

    @classmethod
    def checked(cls, data: Any, where: str = "") -> Self:
        """The model for some outside data, or an `InputError` that names its first problem and `where` it is."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(": ".join(filter(None, [where, first_problem(error)]))) from None

    def changed(self, **changes: Any) -> Self:
        """A validated copy with some keys changed."""
        fields = type(self).model_fields
        names = {field.alias: name for name, field in fields.items() if field.alias}
        current = {name: getattr(self, name) for name in self.model_fields_set}
        return self.checked(current | {names.get(key, key): value for key, value in changes.items()})

    @classmethod
    def knobs(cls) -> Iterator[tuple[str, FieldInfo, Knob]]:
        """The fields that a form offers, each with its attribute name."""
        for name, field in cls.model_fields.items():
            for mark in field.metadata:
                if isinstance(mark, Knob):
                    yield name, field, mark


def first_problem(error: ValidationError) -> str:
    """The place and the cause of a refusal, in a line."""
    problem = max(error.errors(), key=lambda each: each["type"] == "value_error")
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    if problem["type"] == "value_error":
        text = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        text = "this key is missing; add it."
    else:
        text = f"{problem['msg'].replace('Input should', 'should', 1)}, not {problem['input']!r:.60}."
    return f"{place}: {text}" if place else text
