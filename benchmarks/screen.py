"""A virtual screen, and a home of its own for each window."""

import os
import subprocess
from contextlib import contextmanager
from tempfile import TemporaryDirectory


@contextmanager
def screen():
    """Processes that start inside open their windows under Xvfb. `RLSIM_BENCHMARK_DISPLAY` picks its number."""
    number = os.environ.get("RLSIM_BENCHMARK_DISPLAY", "").split()
    command = ["Xvfb", *number, "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
    with TemporaryDirectory() as home, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb", RLSIM_HOME=home)
        try:
            yield
        finally:
            server.terminate()
