"""The entry point. It runs a command or opens the window, and turns errors into an exit status."""

import argparse
import multiprocessing
import os
import re
import signal
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn

from rlsim import __version__
from rlsim.cli.commands import COMMANDS
from rlsim.cli.common.console import prepare_streams, print_err, say_compiling
from rlsim.core.compiling import WATCHERS
from rlsim.core.errors import InputError
from rlsim.files.overwrite_guard import protecting_inputs

# "-1,2", "-x^2" and "-=floor" are values. argparse takes them for options, unless they hold a space.
_NEGATIVE = re.compile(r"-([xy(\d.,=]|\w+[(*/^+])")


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main() -> int:
    multiprocessing.freeze_support()
    # Python's own handler would wait for a compiled kernel to return. Files are swapped in whole, so none is damaged.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    prepare_streams()
    WATCHERS.append(say_compiling)
    try:
        return execute(sys.argv[1:])
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def execute(arguments: Sequence[str]) -> int:
    try:
        if not arguments or not (arguments[0] in COMMANDS or arguments[0].startswith("-")):
            with protecting_inputs():
                return _open_window(arguments)
        parsed = build_parser().parse_args([f" {each}" if _NEGATIVE.match(each) else each for each in arguments])
        with protecting_inputs(getattr(parsed, "output", None)):
            COMMANDS[parsed.command].execute(parsed)
    except InputError as error:
        print_err(f"rlsim: {error}")
        return 2
    except MemoryError:
        print_err("rlsim: this needs more memory than is free. Try a smaller world or a shorter run.")
        return 2
    return 0


def build_parser() -> argparse.ArgumentParser:
    top = _ArgumentParser(
        prog="rlsim",
        usage="rlsim [FILE or NAME]\n       rlsim COMMAND ...",
        description="A simulator for teaching reinforcement learning. With no command, it opens the window.",
        epilog="`rlsim COMMAND --help` lists a command's options.",
    )
    top.add_argument("--version", action="version", version=f"rlsim {__version__}")
    commands = top.add_subparsers(title="commands", dest="command", metavar="COMMAND", prog="rlsim", required=True)
    for name, command in COMMANDS.items():
        command.add_arguments(commands.add_parser(name, help=command.__doc__, description=command.__doc__))
    return top


def _open_window(arguments: Sequence[str]) -> int:
    target = arguments[0] if arguments else None
    if target and (near := get_close_matches(target, COMMANDS, n=1, cutoff=0.75)) and not Path(target).exists():
        raise InputError(f"there is no command or file {target!r}. Did you mean {near[0]!r}?")
    if len(arguments) > 1:
        raise InputError(f"{target!r} is no command, and the window opens one file. Choose from {', '.join(COMMANDS)}.")
    from rlsim.gui.app import launch

    return launch(target)
