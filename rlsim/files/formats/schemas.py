"""JSON Schemas of rlsim's files. `python -m rlsim.files.formats.schemas` rewrites the shipped ones."""

import json
from functools import reduce
from operator import or_
from typing import Any

from pydantic import TypeAdapter

from rlsim.core.paths import RESOURCES
from rlsim.files.atomic_write import write_atomically
from rlsim.files.formats.function_policy_file import FunctionPolicyFile
from rlsim.files.formats.policy_file import PolicyFile
from rlsim.files.formats.world_file import KINDS, subject_class
from rlsim.lessons.lesson import Lesson
from rlsim.worlds.continuous.catalogue import SYSTEMS
from rlsim.worlds.recipe_catalogue import RECIPES
from rlsim.worlds.recipes.model import recipe_class

FOLDER = RESOURCES / "schemas"


def schemas() -> dict[str, dict[str, Any]]:
    """Each schema, made from its model, by file name."""
    variants = {"recipe": map(recipe_class, RECIPES), "continuous": (system.world for system in SYSTEMS.values())}
    models = [model for kind in KINDS for model in variants.get(kind, [subject_class(kind)])]
    world = TypeAdapter(reduce(or_, models)).json_schema() | {"title": "World", "required": ["kind"]}
    made = {
        "world": world,
        "policy": TypeAdapter(PolicyFile | FunctionPolicyFile).json_schema() | {"title": "Policy"},
        "lesson": Lesson.model_json_schema(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {f"{name}.schema.json": dialect | schema for name, schema in made.items()}


if __name__ == "__main__":
    for name, schema in schemas().items():
        write_atomically(FOLDER / name, json.dumps(schema, indent=1, ensure_ascii=False) + "\n")
