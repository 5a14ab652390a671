"""Works the real window as a person would, and notes when it paints and when it is too busy to answer."""

import math
import sys
import time
from itertools import pairwise
from unittest.mock import patch

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from rlsim.gui.app import launch
from rlsim.gui.session.background import BackgroundWorker

PATIENCE = 120  # seconds


def drive(script, target=None):
    """Launch the application, with `script(user)` in the place of its event loop."""

    def in_place_of_exec():
        sys.excepthook = sys.__excepthook__  # the window would only show a banner
        user = User(next(each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)))
        try:
            return script(user)
        finally:
            user.session.document.mark_saved(None)
            user.window.close()

    with patch.object(QApplication, "exec", in_place_of_exec):
        return launch(target)


class User(QObject):
    def __init__(self, window):
        super().__init__()
        self.window, self.session = window, window.session
        self.board = None  # the last that was painted
        self.painted, self.free = [], []  # the times of the canvas's frames, and of the event loop's idle moments
        self.used = 0.0  # processor seconds of the window's thread
        window.setGeometry(0, 0, 1600, 900)
        window.workspace.boards.canvasChanged.connect(self._watch)
        self._watch()

    @property
    def canvas(self):
        return self.window.workspace.boards.canvas

    @property
    def frame_rate(self):
        """During the last wait, as is the stall."""
        return len(self.painted) / (self.free[-1] - self.free[0])

    @property
    def frame_cost(self):
        """Processor seconds of the window's thread for each frame. A busy machine changes it far less than the rate."""
        return self.used / max(len(self.painted), 1)

    @property
    def stall(self):
        return max(later - earlier for earlier, later in pairwise(self.free))

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.board = watched.board
            self.painted.append(time.perf_counter())
        return False

    def time(self, action=tuple, until=None):
        """Seconds from an action until a condition holds. The usual one is that all its results are on the screen."""
        self.painted, self.free = [], [time.perf_counter()]
        loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)

        def look():
            self.free.append(time.perf_counter())
            if (until or self.sees_all)() or self.free[-1] - self.free[0] > PATIENCE:
                timer.stop()
                loop.quit()

        began, pulse = time.thread_time(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(lambda: self.free.append(time.perf_counter()))
        pulse.start()  # an action may answer events as it works
        action()
        pulse.stop()
        timer.timeout.connect(look)
        timer.start()
        loop.exec()
        self.used = time.thread_time() - began
        if self.free[-1] - self.free[0] > PATIENCE:
            raise TimeoutError("the window never showed what was asked for")
        return self.free[-1] - self.free[0]

    def wait(self, seconds):
        self.time(until=lambda: self.free[-1] - self.free[0] >= seconds)

    def load(self, subject, algorithm=None, form=""):
        from rlsim.algorithms.catalogue import with_defaults  # not sooner, since this module also times the launch

        self.time(lambda: self.session.load(subject))
        if algorithm:
            chosen = with_defaults(algorithm, self.session.analysis.dynamics)
            self.time(lambda: self.session.change_options("Choose", algorithms=(chosen,)))
        if form:
            self.session.change_view(form=form)
        self.wait(0.3)  # by when the search for flip points has begun
        self.rest()

    def rest(self):
        """Wait until no thread has work in the background."""
        self.time(until=lambda: not any(each.busy for each in self.session.findChildren(BackgroundWorker)))

    def drag(self, seconds, button=Qt.MouseButton.LeftButton, start=None):
        """Frames a second, while a mouse that reports 125 times a second goes round a circle."""
        start, began = start or self.canvas.area.center(), time.perf_counter()

        def send(kind):
            angle = 3 * (time.perf_counter() - began)
            point = start + 100 * QPointF(math.cos(angle) - 1, math.sin(angle))
            held = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseButtonRelease else button
            QApplication.sendEvent(self.canvas, QMouseEvent(kind, point, point, button, held, Qt.KeyboardModifier(0)))

        mouse = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
        mouse.timeout.connect(lambda: send(QEvent.Type.MouseMove))
        send(QEvent.Type.MouseButtonPress)
        mouse.start()
        self.wait(seconds)
        mouse.stop()
        send(QEvent.Type.MouseButtonRelease)
        return self.frame_rate

    def sees_all(self):
        wanted, parts = self.session.board, ("subject", "exact", "snapshot")
        drawn = all(getattr(self.board, part, 0) is getattr(wanted, part) for part in parts)
        return self.session.settled and (drawn or not self.canvas.isVisible())

    def _watch(self):
        self.canvas.installEventFilter(self)


def _report_launch(user):
    """On the clock that all processes share."""
    for shows in lambda: user.board, lambda: user.board.exact:
        user.time(until=shows)
        print(time.monotonic(), flush=True)


if __name__ == "__main__":
    sys.exit(drive(_report_launch))
