"""Makes docs/pictures/: the two tutorials' screens and the README's gallery. Run `python packaging/screenshots.py`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.shell.main_window import MainWindow

PICTURES = Path(__file__).parent.parent / "docs/pictures"
GALLERY = (  # the picture's name, its world, algorithm and form, and how far the run goes
    ("bandit", "bernoulli-bandit", "thompson", "", "steps", 60),
    ("car-rental", "car-rental", "policy-iteration:sweep=in-place,theta=0.001", "policies", "sweeps", 1000),
    ("search-tree", "four-by-three", "mcts:simulations=30", "", "ticks", 119),
    ("mountain-car", "mountain-car", "semi-gradient-sarsa:features=tiles", "", "episodes", 300),
    ("network", "cart-pole", "dqn:inputs=features,hidden=32x32,lr=0.001,anneal=2000", "network", "steps", 10_000),
    ("frontier", "film-reviews", "rlhf:queries=300,noise=1,kl=0.5,reward_of=words", "frontier", "steps", 300),
)


def wait(window: MainWindow, milliseconds: int) -> None:
    """Let the window work for that long, and then until it has done what was asked."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    if not window.session.settled:
        wait(window, 200)


def choose(window: MainWindow, *items: str) -> None:
    """Trigger menu items such as "Run/Step", in order."""
    for item in items:
        menu, _, text = item.rpartition("/")
        next(action for action in window.commands.menu(menu).actions() if action.iconText() == text).trigger()
        wait(window, 20)


def open_window(world: str) -> MainWindow:
    window = MainWindow(builtin(world))
    window.resize(1200, 720)
    window.show()
    choose(window, "View/Theme/Light")
    return window


def save(window: MainWindow, name: str, after_milliseconds: int = 3000, part: QWidget | None = None) -> None:
    wait(window, after_milliseconds)
    picture = ImageQt.fromqpixmap((part or window).grab()).convert("RGB")
    picture.quantize(method=Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(PICTURES / name, optimize=True)


def student() -> None:
    window = open_window("four-by-three")
    save(window, "window.png")
    choose(window, "View/Show/Q-values", *["Run/Episode"] * 10, *["Run/Step"] * 3)
    save(window, "update.png")
    choose(window, *["Run/Episode"] * 90, "View/Show/Error", "View/Exact answer beside", "Policy/Is it optimal?")
    save(window, "error.png")
    choose(
        window, "View/Exact answer beside", "File/Library/TD learning/Cliff walking (Example\xa06.6)", "Compare/Compare"
    )
    save(window, "compare.png", after_milliseconds=15_000)  # the runs may have to be compiled first
    window.close()


def lecturer() -> None:
    window = open_window("four-by-three")
    choose(window, "Lesson/Poll/Which action is best here?", "Lesson/Present")
    window.resize(1200, 720)
    choose(window, "Lesson/Next")
    save(window, "poll.png")
    window.close()


def gallery() -> None:
    window = open_window("four-by-three")
    window.resize(1280, 800)
    session = window.session
    for name, world, algorithm, form, unit, count in GALLERY:
        session.load(builtin(world))
        session.change_options("Choose", algorithms=(algorithm,))
        wait(window, 500)
        session.run.run_to(unit, count)
        wait(window, 500)
        assert session.board.snapshot, f"{algorithm} did not run on {world}."
        window.plugin(ScenesPlugin).parts["page"].restore("world")  # RLHF opens on the pair to be judged
        session.change_view(form=form)
        save(window, f"{name}.png", part=window.workspace.boards)
    window.close()


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(QT_QPA_PLATFORM="offscreen", RLSIM_HOME=home)
        application = QApplication(["rlsim", "-style", "Fusion"])
        student()
        lecturer()
        gallery()
