from threading import Thread

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel

from rlsim.gui.compilation.notice import CompilingNotice


def test_a_row_of_kernels_on_another_thread_gives_one_message_which_then_goes(qtbot):
    shown = []
    notice = CompilingNotice(None, shown.append)
    worker = Thread(target=lambda: [notice.watch(title) for title in ("the exact solver", "") * 3])
    worker.start()
    worker.join()
    qtbot.waitUntil(lambda: shown[-1:] == [""])
    assert len(shown) == 2
    assert shown[0].startswith("Compiling the exact solver")


class Window(QLabel):
    """Keeps each text that it has painted, and calls `meanwhile` as it paints."""

    def __init__(self, qtbot):
        super().__init__()
        self.painted, self.meanwhile, self.notice = [], tuple, CompilingNotice(self, self.setText)
        qtbot.addWidget(self)
        self.show()
        qtbot.waitUntil(lambda: bool(self.painted))

    def paintEvent(self, event):
        self.painted.append(self.text())
        with QPainter(self):
            self.meanwhile()


def test_the_message_is_painted_before_the_windows_own_thread_waits(qtbot):
    window = Window(qtbot)
    window.notice.watch("the simulator")
    assert window.painted[-1].startswith("Compiling the simulator")
    window.notice.watch("")
    qtbot.waitUntil(lambda: window.painted[-1] == "")


def test_in_the_middle_of_painting_the_message_waits_its_turn(qtbot):
    window = Window(qtbot)
    window.meanwhile = lambda: window.notice.watch("the simulator")
    window.repaint()
    assert window.text() == ""
    qtbot.waitUntil(lambda: window.text().startswith("Compiling the simulator"))
