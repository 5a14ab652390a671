"""The methods and parameters of an agent's class, which are read from a file without running it."""

import ast
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self, TypeGuard

from pydantic import ConfigDict, Field, ValidationError, create_model, model_validator

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.model import FrozenModel, Knob

# What the methods may ask for, by name.
FOR_INIT = "actions", "gamma", "seed"
FOR_CONTINUOUS = "features", "bounds"  # for `__init__` too, unless it gives them defaults of its own
FOR_LEARN = "state", "action", "reward", "next_state", "next_action", "done", "cut"

_KNOWN_PARAMETERS = {"alpha": ("Step size", "α"), "epsilon": ("Exploration", "ε"), "lambda": ("Trace decay", "λ")}
_MAIN_KNOBS = 3
_REQUIRED = inspect.Parameter.empty  # in place of an argument's default


@dataclass(frozen=True)
class AgentSignature:
    summary: str
    acts: bool  # one that does not predicts the values of a given policy
    init_takes: tuple[str, ...]
    learn_takes: tuple[str, ...]
    defaults: dict[str, float]  # the parameters: those of `__init__` that default to a number or a switch
    estimates: bool  # it has `action_values`, or with no `act` it has `value`, as a continuous world calls for


class UncheckedParameters(FrozenModel):
    """The parameters of a file that has not been read."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, data: Any) -> Any:
        return data


class _AgentParameters(FrozenModel):
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the values, since each agent's model is made when it is opened."""
        return UncheckedParameters.checked, (self.model_dump(),)


class _LenientParameters(_AgentParameters):
    @model_validator(mode="wrap")
    @classmethod
    def _drop_invalid(cls, data: Any, validate: Callable[[Any], Self]) -> Self:
        def fits(key: str) -> bool:
            with suppress(ValidationError):
                return validate({key: data[key]}) is not None
            return False

        return validate({key: data[key] for key in filter(fits, data)})


class _Method(NamedTuple):
    place: str  # for messages
    defaults: dict[str, object]  # of each argument but `self`, or `_REQUIRED`


def read_signature(source: bytes, where: str) -> AgentSignature:
    module = _parse(source, where)
    agent = _definitions(module, ast.ClassDef).get("Agent")
    if agent is None:
        raise InputError(f"{where}: there is no `class Agent`. `rlsim agent new FILE` writes one to start from.")
    methods = {
        name: _Method(f"{where}, line {method.lineno}", _arguments(method))
        for name, method in _definitions(agent, ast.FunctionDef).items()
    }
    summary = ast.get_docstring(agent) or ast.get_docstring(module)
    return _signature(methods, summary, f"{where}, line {agent.lineno}: Agent")


def class_signature(agent: type) -> AgentSignature:
    """The signature of a class that exists already, as in a notebook. It may inherit its methods."""
    methods = {}
    for name, method in inspect.getmembers(agent, inspect.isfunction):
        arguments = list(inspect.signature(method).parameters.values())[1:]
        named = (each for each in arguments if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
        methods[name] = _Method(agent.__name__, {each.name: each.default for each in named})
    return _signature(methods, agent.__doc__, agent.__name__)


def _signature(methods: dict[str, _Method], summary: str | None, where: str) -> AgentSignature:
    for name in "__init__", "learn":
        if name not in methods:
            raise InputError(f"{where} has no method {name}. Define it in this class.")
    defaults = methods["__init__"].defaults.items()
    continuous = tuple(name for name, default in defaults if name in FOR_CONTINUOUS and default is _REQUIRED)
    reader = "action_values" if "act" in methods else "value"
    if continuous and reader not in methods:
        raise InputError(f"{where} asks for {continuous[0]}, so it needs a method {reader}(self, state). Define it.")
    return AgentSignature(
        (summary or "An agent of your own.").strip().partition("\n")[0],
        "act" in methods,
        _taken("__init__", methods["__init__"], FOR_INIT + continuous),
        _taken("learn", methods["learn"], FOR_LEARN),
        {name: value for name, value in defaults if _is_parameter(value) and name not in FOR_INIT},
        reader in methods,
    )


def parameters_of(found: AgentSignature, forgiving: bool) -> type[FrozenModel]:
    """The model behind the agent's form and its `-a` text. A prefix keeps a student's names apart from pydantic's."""
    shared = FeatureParameters.model_fields if "features" in found.init_takes else {}
    fields: dict[str, Any] = {
        f"own_{name}": _field(name.rstrip("_"), default, place < _MAIN_KNOBS)
        for place, (name, default) in enumerate(found.defaults.items())
        if name not in shared
    }
    for name, field in shared.items():  # an agent that asks for `tilings` is told how many its features have
        usual = found.defaults.get(name, "tiles" if name == "features" else field.default)
        fields[name] = Annotated[field.annotation, field], usual
    base = _LenientParameters if forgiving else _AgentParameters
    return create_model("Parameters", __base__=(base, FeatureParameters) if shared else base, **fields)


def keywords_of(parameters: FrozenModel, found: AgentSignature) -> dict[str, float]:
    """The parameters under the names that `__init__` gives them."""
    given = {name.removeprefix("own_"): value for name, value in parameters}
    return {name: given[name] for name in found.defaults}


def _parse(source: bytes, where: str) -> ast.Module:
    try:
        return ast.parse(source, where)
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise InputError(f"{where}{line}: SyntaxError: {error.msg}\n    {(error.text or '').strip()}".strip()) from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{where}: this is not Python that can be read. Save it as plain text.") from None


def _definitions(parent: ast.Module | ast.ClassDef, kind: type[ast.ClassDef | ast.FunctionDef]) -> dict[str, Any]:
    return {node.name: node for node in parent.body if isinstance(node, kind)}


def _arguments(method: ast.FunctionDef) -> dict[str, object]:
    listed = method.args
    defaults = [None] * (len(listed.args) - len(listed.defaults)) + listed.defaults + listed.kw_defaults
    arguments = list(zip(listed.args + listed.kwonlyargs, defaults, strict=False))[1:]
    return {argument.arg: _REQUIRED if default is None else _number(default) for argument, default in arguments}


def _taken(name: str, method: _Method, offered: tuple[str, ...]) -> tuple[str, ...]:
    for argument, default in method.defaults.items():
        if default is _REQUIRED and argument not in offered:
            raise InputError(
                f"{method.place}: {name} asks for {argument!r}, but arguments are passed by name, "
                f"and there is none of that name. {did_you_mean(argument, offered)}"
            )
    return tuple(argument for argument in method.defaults if argument in offered)


def _number(default: ast.expr) -> float | None:
    match default:
        case ast.Constant(int(value) | float(value)):
            return value
        case ast.UnaryOp(ast.USub(), operand) if (size := _number(operand)) is not None:
            return -size
    return None


def _is_parameter(default: object) -> TypeGuard[float]:
    return isinstance(default, int | float) and abs(default) < 1e9


def _field(name: str, default: float, main: bool) -> tuple[Any, Any]:
    title, symbol = _KNOWN_PARAMETERS.get(name, (name.replace("_", " ").capitalize(), ""))
    reach = max(10, 5 * abs(default)) if type(default) is int or not 0 < default <= 1 else 1
    span = (0, 1) if symbol else (0 if default > 0 else -reach, reach)
    kind = float if symbol or name == "initial" or isinstance(default, float) else type(default)
    described = Field(default, alias=name, title=title, description=f"Passed to your agent as {name}.")
    return Annotated[kind, Knob(symbol, span, main=main)], described
