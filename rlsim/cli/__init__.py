"""The `rlsim` command. It parses the arguments, calls the API and prints the result."""

from rlsim.cli.entry import main

__all__ = ["main"]
