"""Each command is a module: its docstring is its help. It imports the API only to execute, so `--help` is instant."""

from argparse import ArgumentParser, Namespace
from typing import Protocol

from rlsim.cli.commands import (
    agent,
    compare,
    convert,
    evaluate,
    homework,
    list_builtins,
    optimize,
    render,
    run,
    self_test,
    solve,
)


class Subcommand(Protocol):
    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def execute(self, arguments: Namespace) -> None: ...


COMMANDS: dict[str, Subcommand] = {
    "list": list_builtins,
    "solve": solve,
    "run": run,
    "evaluate": evaluate,
    "compare": compare,
    "optimize": optimize,
    "render": render,
    "homework": homework,
    "convert": convert,
    "agent": agent,
    "check": self_test,
}
