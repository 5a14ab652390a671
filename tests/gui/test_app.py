import os
import shutil
import subprocess
import sys

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")

# Starts as `rlsim cliff-walking` does, trains at full speed, and closes in mid-run.
SCRIPT = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from rlsim.gui import app
from rlsim.gui.compilation import warm_up

def watch():
    window = next(each for each in QApplication.topLevelWidgets() if hasattr(each, "session"))
    run, snapshot = window.session.run, window.session.board.snapshot
    if snapshot and snapshot.counts.episodes > 100:
        print(QApplication.platformName(), window.isVisible(), round(window.session.board.exact.start_value))
        window.close()
        return
    if snapshot and not run.playing:
        run.set_speed(float("inf"))
        run.play()
    QTimer.singleShot(50, watch)

warm_up.warm_up_in_child = watch
raise SystemExit(app.launch("cliff-walking"))
"""


def run(*command, **environment):
    unset = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    kept = {name: value for name, value in os.environ.items() if name not in unset}
    return subprocess.run(command, env=kept | environment, capture_output=True, text=True, timeout=240, check=False)


@linux_only
def test_without_a_display_it_says_so():
    result = run(sys.executable, "-m", "rlsim")
    assert result.returncode == 2
    assert "no display" in result.stderr


@linux_only
def test_a_system_library_that_cannot_be_loaded_is_named(tmp_path):
    (tmp_path / "libxcb-cursor.so.0").touch()  # found before the system's own
    result = run(sys.executable, "-m", "rlsim", DISPLAY="unused", LD_LIBRARY_PATH=str(tmp_path))
    assert result.returncode == 2
    assert "needs a system library" in result.stderr
    assert "libxcb-cursor.so.0" in result.stderr


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_real_window_starts_trains_and_closes():
    result = run("xvfb-run", "--auto-servernum", sys.executable, "-c", SCRIPT)
    assert (result.returncode, result.stdout) == (0, "xcb True -13\n"), result.stderr
