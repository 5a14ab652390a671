"""A world that the user has written as a Python file."""

from contextlib import suppress
from pathlib import Path
from symtable import symtable

from rlsim.core.errors import InputError
from rlsim.core.paths import expand_home
from rlsim.files.read import ImportResult, decode_text, read_bytes
from rlsim.worlds.function.python_file import run_world_file


def import_python_world(path: str | Path) -> ImportResult:
    """Run the file. One that cannot be a world, such as an agent, is refused without being run."""
    source = read_bytes(path)
    with suppress(SyntaxError):  # running it reports that, with the line
        if "transitions" not in symtable(decode_text(source), str(path), "exec").get_identifiers():
            raise InputError(
                "a world in Python defines `transitions(state, action)`, and this file does not. "
                "If it is an agent, open a world first, and give the agent with -a or from the Agent menu."
            )
    return ImportResult(run_world_file(expand_home(path).absolute(), source))
