"""The `rlsim` command: parse, call, print."""

from rlsim.cli.entry import main

__all__ = ["main"]
