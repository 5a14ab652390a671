"""Says where in the user's code something went wrong."""

import inspect
import traceback
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePath
from types import GeneratorType
from typing import Any

from rlsim.core.errors import InputError
from rlsim.worlds.function.watchdog import Overdue

# Whatever a user's code may raise, except an interruption by the user.
USER_ERRORS = Exception, SystemExit, Overdue

_OWN_FOLDER = Path(__file__).parent
_MAX_REPLAYED = 100_000


def line_of_error(error: BaseException) -> str:
    """The last line that ran in the file that was called, or nothing if the error is not from the user's code."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent != _OWN_FOLDER
    ]
    if not frames:
        return _line(error.filename, error.lineno) if isinstance(error, SyntaxError) and error.filename else ""
    last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return _line(last.filename, last.lineno)


def line_of_function(function: Callable[..., Any], result: object = None) -> str:
    """The `yield` at which the function's `result` has paused, or else the line that defines the function."""
    if isinstance(result, GeneratorType) and result.gi_frame:
        return _line(result.gi_code.co_filename, result.gi_frame.f_lineno)
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return _line(code.co_filename, code.co_firstlineno) if code else ""


def line_of_outcome(
    transitions: Callable[..., Any], state: object, action: object, is_wrong: Callable[[Any], object]
) -> str:
    """Call the function again, to find the line of its first outcome that `is_wrong`, or else of its last."""
    line = line_of_function(transitions)
    with suppress(*USER_ERRORS):
        outcomes = transitions(state, action)
        for outcome in islice(outcomes, _MAX_REPLAYED):
            line = line_of_function(transitions, outcomes)
            if is_wrong(outcome):
                break
    return line


def describe_error(error: BaseException) -> str:
    if isinstance(error, Overdue):
        return "this ran for too long without an answer. Look for a loop that never ends."
    if isinstance(error, InputError):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text:.300}" if text else type(error).__name__


def located(problem: str, *places: str) -> InputError:
    """The error for a problem, after those of its places that are known."""
    return InputError(": ".join(filter(None, [", ".join(filter(None, places)), problem])))


def _line(file: str, number: int | None) -> str:
    return f"line {number} of {PurePath(file).name}"
