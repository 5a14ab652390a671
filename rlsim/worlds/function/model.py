"""A world whose table comes from a function, with that function's keyword defaults as its keys."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import ConfigDict, Field, create_model

from rlsim.core.errors import InputError, error_location
from rlsim.core.phrases import list_phrase
from rlsim.core.subject import SubjectFault
from rlsim.core.world_cache import world_cache
from rlsim.mdp.table import MDP
from rlsim.worlds.changes import stage_of, with_stage
from rlsim.worlds.function.compiler import compile_function
from rlsim.worlds.function.definition import Definition
from rlsim.worlds.function.keys import key_fields
from rlsim.worlds.function.rows import graph_of
from rlsim.worlds.graph.model import Graph
from rlsim.worlds.graph.transitions import Name
from rlsim.worlds.rewards import probability_fault
from rlsim.worlds.world import Discount, WorldSpec

_GRAPH_KEYS = {"states", "terminal", "transitions", "positions", "captions"}


class TableCache:
    """A definition's tables, or its faults. An edit of anything but a key does not call the function again."""

    def __init__(self, definition: Definition, defaults: dict[str, Any], keeps_default: bool) -> None:
        self.definition, self.defaults, self._keeps_default = definition, defaults, keeps_default

    def table(self, keys: dict[str, Any]) -> MDP | InputError:
        if self._keeps_default and keys == self.defaults:
            return self._default_table
        return _recent_table(self.definition, tuple(keys.items()))

    @cached_property
    def _default_table(self) -> MDP | InputError:
        """Kept for good, so that the world stays the same when a variable that its function reads is changed."""
        return _table(self.definition, tuple(self.defaults.items()))


def _table(definition: Definition, keys: tuple[tuple[str, Any], ...]) -> MDP | InputError:
    try:
        return compile_function(definition, dict(keys))
    except InputError as error:
        return error


_recent_table = world_cache(maxsize=2)(_table)


class FunctionWorld(WorldSpec):
    """Each definition gets a subclass of its own, with a field for each of its keys."""

    model_config = ConfigDict(coerce_numbers_to_str=True, protected_namespaces=())

    tables: ClassVar[TableCache]

    start: Name | dict[str, float] | None = Field(
        default=None, description="A state, or states with probabilities, in place of the world's own start."
    )

    @classmethod
    def defined_by(cls, definition: Definition, title: str, **fields: Any) -> type[Self]:
        """The subclass for a definition. It has these `fields` too."""
        keys = key_fields(definition.transitions)
        for key in keys.keys() - {"gamma"}:
            if key in cls.model_fields or key.startswith("_") or hasattr(cls, key) or key == "tables":
                raise InputError(f"transitions: rlsim has its own use for the name {key!r}. Rename that parameter.")
        gamma = Graph.checked({"gamma": keys["gamma"][1] if "gamma" in keys else definition.gamma}).gamma
        fields["gamma"] = Discount, gamma
        model = create_model(title, __base__=cls, **keys | fields)
        defaults = {key: default for key, (_, default) in keys.items()}
        model.tables = TableCache(definition, defaults, keeps_default=cls is UserWorld)
        return model

    @property
    def drawn_as(self) -> str:
        return "coordinates"

    @property
    def key_values(self) -> dict[str, Any]:
        """What the function is called with."""
        return {key: getattr(self, key) for key in self.tables.defaults}

    def changed(self, /, **changes: Any) -> Self:
        """Changing a key that only a graph has, such as its transitions, gives the graph with the same rows."""
        if changes.keys() & _GRAPH_KEYS - self.tables.defaults.keys():
            own = {key: changes.pop(key) for key in self.tables.defaults if key in changes}
            return cast(Self, self.changed(**own).as_graph().changed(**changes))
        return super().changed(**changes)

    def faults(self) -> list[SubjectFault]:
        try:
            self._build()
        except InputError as error:
            return [SubjectFault(str(error))]
        return []

    def compile(self) -> MDP:
        """Its faults are found by building it."""
        return self._completed(self._build())

    def as_graph(self) -> Graph:
        """The same world as rows, which no longer has the function's keys."""
        shared = self.model_fields_set & WorldSpec.model_fields.keys() - {"kind", "changes"}
        graph = graph_of(self._build(), **{key: getattr(self, key) for key in shared})
        for stage, change in enumerate(self.changes, 1):  # a change of the function's keys becomes one of the rows
            graph = graph.changed(changes=(*graph.changes, change.changed(set={})))
            graph = with_stage(graph, stage, stage_of(self, stage).as_graph())
        return graph

    def _build(self) -> MDP:
        mdp = self.tables.table(self.key_values)
        if isinstance(mdp, InputError):
            raise InputError(str(mdp)) from mdp.__cause__
        with error_location("start"):
            return replace(mdp, gamma=self.gamma, start=mdp.start if self.start is None else _start(mdp, self.start))


def _start(mdp: MDP, start: str | dict[str, float]) -> np.ndarray:
    chances = {start: 1.0} if isinstance(start, str) else start
    if fault := probability_fault(list(chances.values())):
        raise InputError(fault)
    weights = np.zeros(mdp.state_count)
    for name, chance in chances.items():
        if not mdp.live[state := mdp.state_named(name)] and chance:
            raise InputError(f"state {name!r} is terminal. Start in a state that has actions.")
        weights[state] = chance
    return np.asarray(weights / weights.sum())


class UserWorld(FunctionWorld):
    """The user's own function. No file can describe one: it is saved as a graph, and so is never run by opening it."""

    is_saved_as_rows = True

    kind: Literal["function"] = "function"

    def as_saved(self) -> Graph:
        """Its name records the keys that were moved, since its rows do not show them."""
        defaults = self.tables.defaults | {"gamma": self.gamma}
        moved = ", ".join(f"{key} = {value}" for key, value in self.key_values.items() if value != defaults[key])
        return self.as_graph().changed(name=f"{self.name} ({moved})".strip()) if moved else self.as_graph()

    @property
    def saving_note(self) -> str:
        if keys := [key for key in self.tables.defaults if key != "gamma"]:
            return (
                f"A file holds this world's table, not its code. For its sliders ({list_phrase(keys)}), open the code."
            )
        return ""

    def __reduce__(self) -> tuple[Callable[..., Graph], tuple[Graph]]:
        """A function may not be there to unpickle, so it is pickled as rows too."""
        return Graph.model_validate, (self.as_graph(),)
