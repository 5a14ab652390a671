"""How a child process that compiles behaves: it ends with its parent, and may give way to other work."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading

_IDLE_PRIORITY_CLASS = 0x40  # from Windows' winbase.h
_THIS_PROCESS = ctypes.c_void_p(-1)


def follow_parent() -> None:
    """Leave Ctrl+C to the parent, and end when it does. A daemon process would outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def lower_priority() -> None:
    """From now on, take only the processor time that nothing else wants."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _IDLE_PRIORITY_CLASS)
    else:
        os.nice(19)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
