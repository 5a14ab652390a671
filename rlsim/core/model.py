"""Frozen, validated data. Forms, command options, schemas and docs are all made from these models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from rlsim.core.errors import InputError, did_you_mean

# The parts of an error's location that name a member of a union, and plain words for errors that name Python types.
_ALTERNATIVES = ("str", "constrained-str", "number")
_WANTED = {
    "tuple_type": "a list in square brackets",
    "dict_type": "keys and values in curly brackets",
    "model_type": "keys and values in curly brackets",
    "float_parsing": "a number such as 0.5",
    "int_parsing": "a whole number",
}


@dataclass(frozen=True)
class Knob:
    """Marks a field as one that a form offers. Its label and tooltip are the field's title and description."""

    symbol: str = ""
    span: tuple[float, float] | None = None  # of the slider; a typed number may go as far as the field allows
    log: bool = False
    main: bool = False  # always visible, rather than folded away
    zero: str = ""  # what 0 stands for, if not for itself


class FrozenModel(BaseModel):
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
    def _read_as_typed(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields = _fields_by_key(cls)
        for key in data:
            if key not in fields:
                raise ValueError(f"unknown key {key!r}. {did_you_mean(str(key), cls.names_by_key())}")
        return {key: _as_meant(key, value, *fields[key]) for key, value in data.items()}

    @classmethod
    def checked(cls, data: Any, where: str = "") -> Self:
        """Validate outside data. Raises an `InputError` that names the first problem and `where` it is."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(": ".join(filter(None, [where, first_error_message(error)]))) from None

    @classmethod
    def picked_from(cls, data: Mapping[str, Any], where: str = "") -> Self:
        """Like `checked`, but ignores unknown keys, such as a name that a student has added."""
        return cls.checked({key: data[key] for key in cls.model_fields if key in data}, where)

    def changed(self, /, **changes: Any) -> Self:
        """A validated copy with some keys changed."""
        names = self.names_by_key()
        current = {name: getattr(self, name) for name in self.model_fields_set}
        return self.checked(current | {names.get(key, key): value for key, value in changes.items()})

    @classmethod
    def names_by_key(cls) -> dict[str, str]:
        """Each field's attribute name, by the key that files and commands use: "lambda" gives "lambda_"."""
        return {field.alias or name: name for name, field in cls.model_fields.items()}

    @classmethod
    def main_slider_keys(cls) -> list[str]:
        """The keys of the sliders that are always visible."""
        return [field.alias or name for name, field, knob in cls.knobs() if knob.main and knob.span]

    @classmethod
    def knobs(cls) -> Iterator[tuple[str, FieldInfo, Knob]]:
        """The fields that a form offers, each with its attribute name."""
        for name, field in cls.model_fields.items():
            for mark in field.metadata:
                if isinstance(mark, Knob):
                    yield name, field, mark

    def idle_knobs(self) -> Mapping[str, str]:
        """The knobs that have no effect with the present settings, each with the setting that it needs."""
        return {}


def first_error_message(error: ValidationError) -> str:
    """The location and the cause of a validation error, in one line."""
    problem = max(error.errors(), key=lambda each: each["type"] == "value_error")
    keys = (part for part in problem["loc"] if part not in _ALTERNATIVES)
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in keys).lstrip(".")
    if problem["type"] == "value_error":
        text = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        text = "this key is missing; add it."
    elif problem["type"] in _WANTED:
        text = f"should be {_WANTED[problem['type']]}, not {problem['input']!r:.60}."
    else:
        text = f"{problem['msg'].replace('Input should', 'should', 1)}, not {problem['input']!r:.60}."
    return f"{place}: {text}" if place else text


@cache
def _fields_by_key(model: type[FrozenModel]) -> dict[str, tuple[Any, dict[str, Any]]]:
    """Each field's type and its fixed options by their text, under its name and under its alias."""
    return {
        key: (field.annotation, _options(field.annotation))
        for name, field in model.model_fields.items()
        for key in (name, field.alias or name)
    }


def _options(kind: Any) -> dict[str, Any]:
    literals = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
    return {str(option): option for literal in literals for option in get_args(literal)}


def _as_meant(key: str, value: Any, kind: Any, options: dict[str, Any]) -> Any:
    """Accept an option in any letter case, and refuse true or false for a number, which pydantic would accept."""
    if isinstance(value, bool) and kind in (int, float):
        raise ValueError(f"{key}: should be a number, not {str(value).lower()}.")
    return options.get(value.strip().lower(), value) if options and isinstance(value, str) else value
