"""A world in a Python file. Reading it runs it, so this is only for a path that the user has just given."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import ModuleType

from rlsim.core.errors import InputError
from rlsim.worlds.function.definition import Definition
from rlsim.worlds.function.messages import USER_ERRORS, describe_error, line_of_error, located
from rlsim.worlds.function.model import UserWorld
from rlsim.worlds.function.watchdog import watched

PATIENCE = 10.0  # the seconds that one call of the file's functions may take
LOADING_PATIENCE = 60.0  # the same for the file itself, which may import large libraries

_MODULE_NAME = "rlsim_user_world"


def run_world_file(path: Path, source: bytes) -> UserWorld:
    """The world that the file defines. What it prints goes to standard error, apart from a command's results."""
    module = ModuleType(_MODULE_NAME)
    vars(module).update(__file__=str(path), print=partial(print, file=sys.stderr))
    try:
        with watched(LOADING_PATIENCE), _as_script(module, path):
            exec(compile(source, path, "exec"), vars(module))
    except USER_ERRORS as error:
        raise located(describe_error(error), line_of_error(error)) from error
    model = UserWorld.defined_by(Definition.of_module(vars(module), PATIENCE), path.stem)
    return model.checked({"name": path.stem})


def with_edits_of(old: UserWorld, new: UserWorld) -> UserWorld:
    """A file's new world with the keys that the user had set on its old one, unless the file has changed those too."""
    before, after = type(old).model_fields, type(new).model_fields
    for key in old.model_fields_set:
        if key in after and before[key].default == after[key].default:
            with suppress(InputError):
                new = new.changed(**{key: getattr(old, key)})
    return new


@contextmanager
def _as_script(module: ModuleType, path: Path) -> Iterator[None]:
    """A script can import the files beside it, and dataclasses look their module up by its name."""
    sys.modules[_MODULE_NAME] = module
    sys.path.insert(0, folder := str(path.parent))
    try:
        yield
    finally:
        sys.path.remove(folder)
        sys.modules.pop(_MODULE_NAME, None)
