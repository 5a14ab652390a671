"""A recipe as a world file holds it: its name and its keys, and never its code."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, Literal, Self, cast

from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.worlds.function.definition import Definition
from rlsim.worlds.function.model import FunctionWorld
from rlsim.worlds.recipe_catalogue import RECIPES


class Recipe(FunctionWorld):
    kind: Literal["recipe"] = "recipe"
    recipe: str

    @classmethod
    def checked(cls, data: Any, where: str = "") -> Self:
        """An instance of the subclass for the recipe that the data names."""
        if cls is not Recipe or not isinstance(data, Mapping):
            return super().checked(data, where)
        with error_location(where):
            if "recipe" not in data:
                raise InputError(f'the key "recipe" is missing. Add it, as one of {", ".join(RECIPES)}.')
            return cast(Self, recipe_class(str(data["recipe"]).strip().lower()).checked(data))

    @classmethod
    def new(cls) -> Self:
        """The one recipe that is drawn by hand."""
        return cls.checked({"recipe": "racetrack", "name": "New racetrack"})

    @property
    def drawn_as(self) -> str:
        """A recipe that has a painter and an editor of its own names them in a variable of this name."""
        return getattr(_module(self.recipe), "drawn_as", super().drawn_as)

    def __reduce__(self) -> tuple[Callable[..., "Recipe"], tuple[dict[str, Any]]]:
        """Its class is made on demand, so pickle could not find it by name."""
        return Recipe.checked, ({key: getattr(self, key) for key in ("recipe", *self.model_fields_set)},)


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"{__package__}.{name.replace('-', '_')}")


@cache
def recipe_class(name: str) -> type[Recipe]:
    if name not in RECIPES:
        raise InputError(f"recipe: there is no recipe {name!r:.60}. {did_you_mean(name, RECIPES)}")
    title = name.title().replace("-", "")
    return Recipe.defined_by(Definition.of_module(vars(_module(name))), title, recipe=(Literal[name], name))
