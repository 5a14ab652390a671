"""The file that a student's own agent starts from."""

import os
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.core.paths import RESOURCES, expand_home
from rlsim.files.atomic_write import write_atomically


def write_template(path: Path, linear: bool = False) -> None:
    """A Q-learner with a table, or a `linear` one for continuous worlds."""
    if path.suffix.lower() != ".py":
        raise InputError(f"{path}: an agent is a Python file. End the name with .py.")
    if os.path.lexists(expand_home(path)):
        raise InputError(f"{path} is there already, and may hold your work. Give another name.")
    write_atomically(path, (RESOURCES / f"agents/{'linear' if linear else 'template'}.py").read_bytes())
