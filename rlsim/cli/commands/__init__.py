"""Each command is a module: its docstring is its help. It imports the API only to execute, so `--help` is instant."""

from argparse import ArgumentParser, Namespace
from typing import Protocol

from rlsim.cli.commands import agent, check, compare, convert, evaluate, homework, listing, optimize, render, run, solve


class Command(Protocol):
    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def execute(self, arguments: Namespace) -> None: ...


COMMANDS: dict[str, Command] = {
    "list": listing,
    "solve": solve,
    "run": run,
    "evaluate": evaluate,
    "compare": compare,
    "optimize": optimize,
    "render": render,
    "homework": homework,
    "convert": convert,
    "agent": agent,
    "check": check,
}
