"""How soon the Compare page answers a slider, for each comparison from the book: `python benchmarks/compare_view.py`.

It drives the real window, and takes each time when the plot has been painted. The first pass compiles and is left out.
"""

import gc
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from rlsim.files.library import builtin
from rlsim.gui.features.comparing import Comparing
from rlsim.gui.models.background import Background
from rlsim.gui.models.contests import Mode
from rlsim.gui.widgets.controls import Number
from rlsim.gui.window import MainWindow

WORLDS = "cliff-walking", "windy-grid", "dyna-maze", "random-walk", "maximization-bias", "ten-armed-testbed"
REPEATS = 5


def wait_until(condition: Callable[[], object], beats: list[float]) -> None:
    """Run the event loop, noting in `beats` each time that it was free."""
    loop, timer = QEventLoop(), QTimer(interval=1)

    def look() -> None:
        beats.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    timer.stop()


def is_idle(page: Comparing, not_before: float) -> bool:
    """Opening a world sets off other work a moment later, such as finding where its policy flips."""
    busy = any(background.busy for background in page.session.findChildren(Background))
    return time.perf_counter() > not_before and page.session.settled and page.tally.settled and not busy


def move_slider(page: Comparing, notches: int) -> tuple[float, float, float, float]:
    """Milliseconds to the first curves and to the last, the longest stall, and the CPU time of all threads."""
    assert page.side
    assert page.centre
    centre = page.centre
    controls = page.side.form.controls
    control = controls.get("epsilon") or controls["alpha"]
    assert isinstance(control, Number)
    beats, cpu = [time.perf_counter()], time.process_time()
    control.number.slider.setValue(control.number.slider.value() + notches)
    asked = page.contests.contest and page.contests.contest.comparison

    def painted(share: float) -> bool:
        shown = centre.plot.shown if centre.plot else None
        if not (shown and shown.compared.comparison == asked and shown.compared.progress >= share):
            return False
        QApplication.sendPostedEvents()  # the painting
        return len(shown.compared.bands) == len(shown.compared.comparison.algorithms)

    wait_until(lambda: painted(0), beats)
    first = time.perf_counter()
    wait_until(lambda: painted(1), beats)
    stall = max(later - earlier for earlier, later in pairwise(beats))
    seconds = first - beats[0], time.perf_counter() - beats[0], stall, time.process_time() - cpu
    return 1000 * seconds[0], 1000 * seconds[1], 1000 * seconds[2], 1000 * seconds[3]


def main() -> None:
    gc.disable()  # these two as in the application
    sys.setswitchinterval(0.001)
    QApplication(["rlsim"]).setStyle("Fusion")
    window = MainWindow(builtin(WORLDS[0]))
    window.resize(1600, 900)
    window.show()
    page = window.feature(Comparing)
    page.contests.open(Mode.CURVES)
    print(f"Medians of {REPEATS} moves, in ms. Targets: first curves in 100, complete in 1,000.")
    print(f"{'':20}{'first curves':>14}{'complete':>14}{'longest stall':>14}{'CPU':>14}")
    for name in WORLDS:
        window.session.load(builtin(name))
        wait_until(partial(is_idle, page, time.perf_counter() + 0.5), [])
        times = [move_slider(page, (-1) ** turn) for turn in range(REPEATS + 1)][1:]
        print(f"{name:20}" + "".join(f"{statistics.median(each):14.0f}" for each in zip(*times, strict=True)))
    window.close()


if __name__ == "__main__":
    main()
