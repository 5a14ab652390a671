"""Makes the tutorials' screens, and the README's animation and gallery. Run `python packaging/screenshots.py`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from rlsim.drawing.grid.paint_context import GridContext
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.shell.main_window import MainWindow
from rlsim.gui.widgets.tool_palette import ToolPalette

PICTURES = Path(__file__).parent.parent / "docs/pictures"
CLIFF = "File/Library/TD learning/Cliff walking (Example\xa06.6)"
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
    window.resize(1280, 760)
    window.show()
    choose(window, "View/Theme/Light")
    return window


def save(window: MainWindow, name: str, after_milliseconds: int = 3000, part: QWidget | None = None) -> None:
    wait(window, after_milliseconds)
    palette_image(picture_of(part or window)).save(PICTURES / name, optimize=True)


def picture_of(widget: QWidget) -> Image.Image:
    return ImageQt.fromqpixmap(widget.grab()).convert("RGB")


def palette_image(picture: Image.Image) -> Image.Image:
    """In 255 colours, among which a rare one such as a flag's keeps its place."""
    return picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)


def animation() -> None:
    window = open_window("four-by-three")
    session, canvas = window.session, window.workspace.boards.canvas
    frames: list[tuple[Image.Image, int]] = []

    def film(milliseconds: int, after_milliseconds: int = 900) -> None:
        wait(window, after_milliseconds)
        frames.append((picture_of(window), milliseconds))

    film(1800, 3000)
    window.workspace.world.findChild(ToolPalette).choose("wall")
    above_start = GridContext(canvas.area, canvas.board, canvas.theme).geometry.box((1, 0)).center()
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=above_start.toPoint())
    film(1800)
    session.document.undo_stack.undo()
    window.workspace.world.findChild(ToolPalette).choose("select")
    choose(window, "View/Show/Q-values", *["Run/Episode"] * 10)
    for _ in range(2):
        choose(window, "Run/Step")
        film(2000)
    for episodes in 20, 40, 80, 160, 320:
        session.run.run_to("episodes", episodes)
        film(1500 if episodes == 320 else 400)
    choose(window, CLIFF, "Compare/Compare")
    film(3000, 15_000)
    pictures, durations = zip(*frames, strict=True)
    strip = palette_image(Image.fromarray(np.vstack(pictures)))  # with one palette, a frame stores only what changed
    width, height = pictures[0].size
    first, *others = (strip.crop((0, top, width, top + height)) for top in range(0, strip.height, height))
    first.save(PICTURES.parent / "rlsim.gif", save_all=True, append_images=others, duration=durations, loop=0)
    window.close()


def student() -> None:
    window = open_window("four-by-three")
    save(window, "window.png")
    choose(window, "View/Show/Q-values", *["Run/Episode"] * 10, "Run/Step")
    save(window, "update.png")
    choose(window, *["Run/Episode"] * 90, "View/Show/Error", "View/Exact answer beside", "Policy/Is it optimal?")
    save(window, "error.png")
    choose(window, "View/Exact answer beside", CLIFF, "Compare/Compare")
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
        animation()
        student()
        lecturer()
        gallery()
