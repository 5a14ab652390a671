"""The work behind one frame of a drag, and behind a newly typed formula, in processor time."""

import os
import statistics
import time
from itertools import count

from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication, QImage, QPainter

from rlsim.api.optimize import optimize
from rlsim.drawing.landscape import PAINTER
from rlsim.drawing.theme import LIGHT
from rlsim.files.library import builtin
from rlsim.optimization.catalogue import OPTIMIZERS
from rlsim.optimization.landscape import Landscape
from rlsim.runs.race_tuning import suited

CANVAS = QRectF(0, 0, 920, 560)  # in a window of 1600×900
STEPS = 2000


def frame(landscape, racers, start):
    """Milliseconds to work out the paths, and to paint them."""
    image = QImage(CANVAS.size().toSize(), QImage.Format.Format_RGB32)
    began = time.process_time()
    board = optimize(landscape, racers, start=start, steps=STEPS).board
    raced = time.process_time()
    with QPainter(image) as qpainter:
        PAINTER.paint(qpainter, CANVAS, board, LIGHT)
    return 1e3 * (raced - began), 1e3 * (time.process_time() - raced)


def report(name, frames):
    racing, painting = map(statistics.median, zip(*frames, strict=True))
    print(f"{name:44} {racing:6.1f} ms racing {painting:6.1f} ms painting")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _application = QGuiApplication([])
    typed = Landscape(formula="sin(3*x)*cos(2*y) + exp(-x^2) + (x^2 + y^2)/5")
    report("the first formula", [frame(typed, ["adam"], (1, 1))])
    cases = {
        "a typed formula": typed,
        "a typed formula, with noise 2": typed.changed(noise=2),
        "rosenbrock": builtin("rosenbrock"),
        "logistic-regression": builtin("logistic-regression"),
    }
    for name, landscape in cases.items():
        racers = [suited(landscape, optimizer.name) for optimizer in OPTIMIZERS]
        report(f"a drag on {name}", [frame(landscape, racers, (-1 + step / 100, 1)) for step in range(40)])
    formulas = (typed.changed(formula=f"{typed.formula} + {n}*x*y/100") for n in count())
    report("another formula", [frame(next(formulas), racers, (1, 1)) for _ in range(10)])


if __name__ == "__main__":
    main()
