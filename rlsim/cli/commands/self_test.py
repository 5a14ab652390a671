"""A quick self-test of this installation, with versions, to paste into a bug report."""

import math
import platform
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import rlsim
from rlsim.cli.common.console import print_out, progress
from rlsim.core.errors import InputError

_LIBRARIES = ("numpy", "numba", "scipy", "pydantic", "PySide6-Essentials", "pyqtgraph", "gymnasium")
_SECONDS_FOR_QT = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--compile",
        nargs="*",
        metavar="ALGORITHM",
        help="instead, compile these algorithms now, or everything if none is named, so that no first use has to wait",
    )


def execute(arguments: Namespace) -> None:
    if arguments.compile is None:
        _report()
        return
    from rlsim.api.precompile import compile_ahead

    with progress("Compiling") as report:
        folder = compile_ahead(arguments.compile, report)
    print_out(f"Compiled {', '.join(arguments.compile) or 'everything'} into {folder}.")


def _report() -> None:
    from importlib.metadata import distributions

    from rlsim.numerics.kernel_cache import cache_root

    print_out(f"rlsim {rlsim.__version__}, Python {platform.python_version()}, {platform.platform()}")
    versions = {name: next((each.version for each in distributions(name=name)), "not found") for name in _LIBRARIES}
    print_out(", ".join(map(" ".join, versions.items())))
    print_out(f"Kernel cache: {cache_root() or 'none can be written, so each start compiles afresh'}\n")
    if failed := [name for name, check in CHECKS.items() if not _passes(name, check)]:
        raise InputError(f"failed: {', '.join(failed)}. Install rlsim again, or put this output in a bug report.")


def _passes(name: str, check: Callable[[], None]) -> bool:
    try:
        check()
    except Exception as error:  # whatever is broken, the report must go on
        print_out(f"FAILED  {name}: {type(error).__name__}: {error}")
        return False
    print_out(f"ok      {name}")
    return True


def _expect(found: float, right: float) -> None:
    if not math.isclose(found, right, abs_tol=1e-6):
        raise ArithmeticError(f"found {found}, where {right} is right")


def _built_ins() -> None:
    from rlsim.files.formats.builtin_worlds import builtin, builtin_names

    for name in {"toy-grid", *builtin_names()}:
        if faults := builtin(name).faults():
            raise InputError(f"{name}: {faults[0].message}")


def _exact_answer() -> None:
    _expect(rlsim.solve("four-by-three").start_value, 0.745308)


def _learning() -> None:
    learned = rlsim.run("cliff-walking", "q-learning", episodes=1000, alpha=0.5)
    _expect(rlsim.evaluate("cliff-walking", learned).start_value, -13)


def _optimizers() -> None:
    _expect(rlsim.optimize("(x^2 + 10*y^2)/2", "sgd:lr=0.01", start=(1, 1), steps=3)["sgd:lr=0.01"].y[3], 0.729)


def _files() -> None:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        rlsim.solve("football").save(file := Path(folder, "policy.json"))
        _expect(rlsim.evaluate(file, file).start_value, 6.3)


def _own_agent() -> None:
    from rlsim.core.paths import RESOURCES

    if not (checked := rlsim.check_agent("cliff-walking", RESOURCES / "agents/template.py", steps=20)).agrees:
        raise ArithmeticError(checked.verdict)


def _window_libraries() -> None:
    """Import Qt in a child process, since a broken Qt can crash the process that imports it."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        child.submit(_import_window).result(_SECONDS_FOR_QT)


def _import_window() -> None:
    for module in ("PySide6.QtWidgets", "PySide6.QtSvg", "pyqtgraph", "rlsim.gui.app"):
        import_module(module)


CHECKS: dict[str, Callable[[], None]] = {
    "built-in worlds": _built_ins,
    "exact answer": _exact_answer,
    "learning": _learning,
    "optimizers": _optimizers,
    "saving and opening": _files,
    "an agent in its own process": _own_agent,
    "the window's libraries": _window_libraries,
}
