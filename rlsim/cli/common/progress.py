"""How long work is getting on: a bar on a terminal, and elsewhere one line if there is long to wait."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rlsim.cli.common.console import print_err

_SECONDS_TO_JUDGE = 2
_SECONDS_WORTH_SAYING = 20


@contextmanager
def progress(doing: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done."""
    if not sys.stderr.isatty():
        yield EtaPrinter()
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        console.show_cursor(True)  # Ctrl+C ends the process at once, with no chance to bring it back
        task = bar.add_task(doing, total=None)
        yield lambda share: bar.update(task, completed=share, total=1 if share else None)


class EtaPrinter:
    """It counts from the first progress, so that compiling the kernels does not mislead it."""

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
