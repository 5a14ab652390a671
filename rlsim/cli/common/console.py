"""Printing text and progress on any console. Names from users' files cannot send it markup or control codes."""

import codecs
import errno
import io
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING

from rlsim.core.compiling import waiting_message

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

# For a console that lacks these. Diagonal arrows become their keys on a number pad.
_PLAIN = dict(zip("↑→↓←↗↘↙↖−×·─", "^>v<9317-x.-", strict=True)) | {"∞": "inf", "±": "+-", "…": "..."}


def prepare_streams() -> None:
    codecs.register_error("rlsim-plain", _replace_unencodable)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # as in a Windows program that has no console
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="rlsim-plain")


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def print_out(text: str) -> None:
    """Print a result on standard output."""
    with _noticing_a_closed_pipe():
        print(printable(text), flush=True)


def print_err(text: str) -> None:
    """Print a remark or an error on standard error."""
    with _noticing_a_closed_pipe():
        print(printable(text), file=sys.stderr, flush=True)


def print_json(text: str) -> None:
    """Print JSON as UTF-8, whatever the console's encoding is."""
    with _noticing_a_closed_pipe():
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()


@contextmanager
def _noticing_a_closed_pipe() -> Iterator[None]:
    """Windows reports a pipe whose reader has gone as an invalid argument. Raise what other systems raise."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from error
        raise


def _replace_unencodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_ascii_for, error.object[error.start : error.end])), error.end


def _ascii_for(character: str) -> str:
    greek = unicodedata.name(character, "").partition("GREEK SMALL LETTER ")[2].lower()
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _PLAIN.get(character) or greek or unaccented or "?"


@cache
def _terminal() -> "Console":
    """What is printed through this goes above any progress bar."""
    from rich.console import Console

    return Console(stderr=True)


@cache
def say_compiling(title: str) -> None:
    """One of `WATCHERS` in `rlsim.core.compiling`. It says each thing once, and only on a terminal."""
    if title and sys.stderr.isatty():
        _terminal().print(waiting_message(title), style="dim")


_SECONDS_TO_JUDGE = 2
_SECONDS_WORTH_SAYING = 20


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, or else an estimate of the time left. Yields a function to call with the share done."""
    if not sys.stderr.isatty():
        yield EtaPrinter()
        return
    from rich.progress import Progress

    console = _terminal()
    with Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        console.show_cursor(True)  # Ctrl+C ends the process at once, and would leave the cursor hidden
        task = bar.add_task(label, total=None)
        yield lambda share: bar.update(task, completed=share, total=1 if share else None)


class EtaPrinter:
    """Prints the time left, once, if it is long. It starts timing at the first report, after kernels have compiled."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._first: tuple[float, float] | None = None
        self._said = False

    def __call__(self, share: float) -> None:
        if self._said or not share:
            return
        began, first_share = self._first = self._first or (self._clock(), share)
        if (elapsed := self._clock() - began) > _SECONDS_TO_JUDGE and share > first_share:
            self._said = True
            if (left := elapsed * (1 - share) / (share - first_share)) > _SECONDS_WORTH_SAYING:
                print_err(f"About {timedelta(seconds=round(min(left, 1e13)))} to go. Ctrl+C stops it.")
