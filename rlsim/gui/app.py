"""Starting the application."""

import builtins
import ctypes
import gc
import linecache
import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rlsim.core.compiling import WATCHERS
from rlsim.core.errors import InputError
from rlsim.core.paths import RESOURCES

if TYPE_CHECKING:
    from rlsim.gui.files.system_open import FileOpeningApplication

FIRST_WORLD = "four-by-three"
_COLLECT_MS = 1000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_LARGE_ARRAY = 16 * 2**20  # bytes
_WITHOUT_WINDOW = "Commands such as `rlsim solve toy-grid` need no window."


def launch(target: str | None) -> int:
    """Open the window on a file or a built-in, and return the exit status. An `InputError` says why it cannot open."""
    check_display()
    # NumPy reads this as it loads. The window has threads of its own, and those of BLAS would spin on their cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # the collector could otherwise free a widget on a worker's thread; see `_collect_garbage`
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    _remove_pyside_import_hook()
    _tune_malloc()
    application = _start_qt()
    from rlsim.files.formats.builtin_worlds import builtin, builtin_names
    from rlsim.gui.compilation.notice import CompilingNotice
    from rlsim.gui.compilation.on_demand import ChildCompiler
    from rlsim.gui.compilation.warm_up import warm_up_in_child
    from rlsim.gui.files.importing import ImportPlugin
    from rlsim.gui.menus.help import HelpMenuPlugin
    from rlsim.gui.shell.main_window import MainWindow
    from rlsim.numerics.kernel_cache import COMPILERS

    COMPILERS.append(ChildCompiler())
    WATCHERS.append(CompilingNotice(application, lambda text: window.banners.post("compiling", text, False)).watch)
    window = MainWindow(builtin(target if target in builtin_names() else FIRST_WORLD))
    sys.excepthook = window.plugin(HelpMenuPlugin).report
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    application.open_file = window.plugin(ImportPlugin).open
    window.show()
    if target and target not in builtin_names():
        window.plugin(ImportPlugin).open(target)
    gc.freeze()
    collector = QTimer(application, interval=_COLLECT_MS)
    collector.timeout.connect(_collect_garbage)
    collector.timeout.connect(_trim_heap)
    collector.start()
    # Wait for the first exact answer, whose own kernels may need the other core.
    window.session.pipeline.analysed.connect(warm_up_in_child, Qt.ConnectionType.SingleShotConnection)
    # The worker needs the GIL for a moment between kernels, and should not wait long for it.
    sys.setswitchinterval(0.001)
    return QApplication.exec()


def check_display() -> None:
    """Raise an `InputError` if Linux has no display or lacks a system library. Qt would abort the process."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise InputError(f"there is no display to open the window on. Start it from a desktop. {_WITHOUT_WINDOW}")
    package = find_spec("PySide6")
    qt = Path(package.origin or "").parent / "Qt" if package else Path()
    for library in [qt / "lib/libQt6Gui.so.6", *([qt / "plugins/platforms/libqxcb.so"] if platform == "xcb" else [])]:
        try:
            if library.exists():
                ctypes.CDLL(str(library))
        except OSError as error:
            raise InputError(
                f"the window needs a system library that is missing: {str(error).partition(':')[0]}. Install the "
                f"package that holds it (on Debian and Ubuntu, usually libxcb-cursor0 or libegl1). {_WITHOUT_WINDOW}"
            ) from None


def _remove_pyside_import_hook() -> None:
    """PySide's import hook reads and keeps the source of every module, 35 MB in all, for a feature that is not used."""
    builtins.__import__ = vars(builtins)["__orig_import__"]
    linecache.clearcache()


def _tune_malloc() -> None:
    """Have glibc return freed arrays to the system. It would otherwise keep 300 MB after a large world."""
    if sys.platform == "linux":
        for setting, value in (_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, _LARGE_ARRAY), (_M_TRIM_THRESHOLD, _LARGE_ARRAY):
            ctypes.CDLL(None).mallopt(setting, value)


def _trim_heap() -> None:
    """Return the gaps that freed arrays leave in glibc's heap. A few edits of car rental leave over 80 MB."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def _start_qt() -> "FileOpeningApplication":
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon

    from rlsim.gui.files.system_open import FileOpeningApplication

    def exit_on_fatal_error(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts when this handler returns, so it cannot raise
            print(f"rlsim: the display does not answer, so the window cannot open. {_WITHOUT_WINDOW}", file=sys.stderr)
            os._exit(2)

    qInstallMessageHandler(exit_on_fatal_error)
    application = FileOpeningApplication(["rlsim"])
    qInstallMessageHandler(None)
    application.setApplicationName("rlsim")
    application.setStyle("Fusion")
    application.setDesktopFileName("rlsim")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    return application


def _collect_garbage() -> None:
    """Collect garbage as Python would automatically, but always on the GUI thread."""
    due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if any(due):
        gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))
