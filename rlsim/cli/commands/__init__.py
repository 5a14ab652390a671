"""The subcommands. Each is a module with `add_arguments` and `execute`, and its docstring is its help.

A command imports the API only inside `execute`, so that `--help` is instant.
"""

from importlib import import_module

_NAMES = (
    "list",
    "solve",
    "run",
    "evaluate",
    "compare",
    "frontier",
    "optimize",
    "render",
    "homework",
    "answers",
    "convert",
    "agent",
    "check",
)
_MODULES = {"list": "list_builtins", "check": "self_test"}  # where the module is not named after its command

COMMANDS = {name: import_module(f"{__name__}.{_MODULES.get(name, name)}") for name in _NAMES}
