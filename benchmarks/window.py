"""The real window at 1600×900. A time runs from an action to the frame that shows its result, and is a median."""

import math
import os
import time
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import Qt

import rlsim
from benchmarks import worlds
from benchmarks.driving import drive
from benchmarks.measuring import apart, heading, is_chosen, judged, megabytes, row, within
from benchmarks.screen import screen
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.lesson_file import lesson_names, open_lesson
from rlsim.gui.compare.document import CompareMode
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.compilation.warm_up import warm_up
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.lessons.presenting.plugin import PresentationPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS
from rlsim.runs.race.learning_rate_search import racer_text
from rlsim.worlds.graph import Graph
from rlsim.worlds.grid import Tile
from rlsim.worlds.grid.edits import paint, replace_with

CANVASES = {
    "cliff-walking": "q-learning",
    "blackjack": "mc-exploring-starts",
    "ten-armed-testbed": "epsilon-greedy",
    "football": "q-learning",
}
FROM_THE_BOOK = "cliff-walking", "windy-grid", "dyna-maze", "random-walk", "maximization-bias", "ten-armed-testbed"
FORMULA = "sin(3*x)*cos(2*y) + exp(-x^2) + (x^2 + y^2)/5"


def frames(what, rate, target):
    # Qt's animations tick every 16 ms, so one late frame in a short sample would otherwise count as a miss.
    row(what, f"{rate:.0f} frames/s", judged(f"{target}", rate >= 0.97 * target))


def memory(what, used, target):
    row(what, f"{used:,.0f} MB", judged(f"{target:,} MB", used <= target))


def rested(user, actions, until=None):
    """The median time of some actions, each made when the window has come to rest."""
    times = []
    for action in actions:
        user.wait(0.07)
        times.append(user.time(action, until))
    return median(times)


def play(user, speed=math.inf):
    user.session.run.set_speed(speed)
    user.session.run.play()
    user.wait(0.3)


def animation(user):
    for name, algorithm in CANVASES.items():
        user.load(builtin(name), algorithm)
        play(user, 60)
        user.wait(1)
        frames(f"Playing 60 steps a second on `{name}`", user.frame_rate, 60)


def full_speed(user):
    for name, algorithm in CANVASES.items():
        user.load(builtin(name), algorithm)
        play(user)
        before = user.board.snapshot.counts.steps
        user.wait(1.5)
        steps, rate, stall = user.board.snapshot.counts.steps - before, user.frame_rate, user.stall
        user.time(user.session.run.pause)
        began = time.perf_counter()
        rlsim.run(name, algorithm, steps=steps // 3)
        share = 3 * (time.perf_counter() - began) / 1.5
        found = f"{rate:.0f} frames/s, {1000 * stall:.0f} ms, {share:.0%} ({steps / 1.5e6:.0f} M steps/s)"
        verdict = judged("30, 50 ms, 80%", rate >= 30 and stall <= 0.05 and share >= 0.8)
        row(f"Full speed on `{name}`: frames, longest stall, share of the API's rate", found, verdict)


def long_run(user):
    run = user.session.run
    for name in builtin_names():
        user.time(partial(user.session.load, builtin(name)))
    user.load(builtin("cliff-walking"), "q-learning")
    play(user)
    user.wait(2)
    early = megabytes()
    user.time(until=lambda: user.board.snapshot.counts.steps > 1e9)
    late, pauses = megabytes(), []
    for _ in range(3):
        play(user)
        pauses.append(user.time(run.pause))
    memory("Memory at its peak: every built-in, then a billion steps", megabytes(peak=True), 400)
    memory("Its growth over those steps, history included", late - early, 100)
    within("Pause", median(pauses), 0.05)
    within("Step", rested(user, [run.step] * 5), 0.05)
    within("Back", rested(user, [run.back] * 9), 0.05)
    jumps = [user.time(partial(run.seek, int(share * 1e9))) for share in (0.11, 0.93, 0.52, 0.07, 0.68, 0.35, 0.8)]
    within("The longest of seven jumps among those steps", max(jumps), 0.25)


def wall(user, cell):
    user.canvas.edit(paint(user.canvas.subject, [cell], replace_with(Tile(wall=True))), "Paint wall")


def editing(user):
    for side, target in (10, 0.016), (30, 0.016), (100, 0.05):
        user.load(worlds.grid(worlds.field(side)))
        seconds = rested(user, [partial(wall, user, (line, 3)) for line in range(7)])
        within(f"A wall painted on a slippery {side}×{side} grid, to the exact answer", seconds, target)
    user.load(builtin("blackjack"))
    rules = [partial(user.canvas.change, "Rule", dealer_stands_on=total) for total in (15, 16, 18, 19, 17)]
    within("A rule of blackjack changed, to the exact chart", rested(user, rules), 0.05)


def lattice(lines, columns, probabilities):
    """A graph whose actions lead down and to the right, or the other of those ways."""
    names, rows = {(y, x): f"{y},{x}" for y in range(lines) for x in range(columns)}, []
    for (y, x), name in list(names.items())[:-1]:
        ahead = [names.get(place, name) for place in ((y + 1, x), (y, x + 1))]
        for action, targets in ("down", ahead), ("right", ahead[::-1]):
            rows += [
                {"from": name, "action": action, "to": to, "p": p, "reward": -1}
                for to, p in zip(targets, probabilities, strict=False)
            ]
    positions = {name: (1.8 * x, 1.8 * y) for (y, x), name in names.items()}
    keys = {"start": "0,0", "terminal": [names[lines - 1, columns - 1]], "gamma": 0.95}
    return Graph.checked({"transitions": rows, "positions": positions, **keys})


def diagrams(user):
    for name, probabilities in ("one outcome", (1,)), ("two outcomes", (0.8, 0.2)):
        user.load(lattice(10, 14, probabilities))
        state = user.canvas.diagram.state_box("4,8").center()
        frames(
            f"Dragging one of a diagram's 140 states, each with two actions of {name}", user.drag(1.5, start=state), 60
        )


def comparisons(user):
    page, first, last = user.window.plugin(ComparePlugin), {}, {}
    user.load(builtin(FROM_THE_BOOK[0]))
    page.comparisons.open(CompareMode.CURVES)

    def shows(share):
        compared, asked = page.centre.plot.shown.compared, page.comparisons.spec.comparison
        ready = compared.comparison == asked and len(compared.bands) == len(asked.algorithms)
        return ready and compared.progress >= share and page.centre.repaint() is None

    for name in FROM_THE_BOOK:
        user.time(partial(user.session.load, builtin(name)), lambda: user.session.settled and page.results.settled)
        controls, times = page.side.form.controls, []
        slider = (controls.get("epsilon") or controls["alpha"]).number.slider
        for notches in 1, -1, 1:
            begun = user.time(partial(slider.setValue, slider.value() + notches), partial(shows, 0))
            times.append((begun, begun + user.time(until=partial(shows, 1))))
        first[name], last[name] = map(median, zip(*times, strict=True))
    for what, times, target in ("first curves", first, 0.1), ("all runs", last, 1):
        name = max(times, key=times.get)
        within(f"A slider moved, to {what}: the slowest of the book's comparisons, `{name}`", times[name], target)


def landscapes(user):
    typed = builtin("ravine").changed(formula=FORMULA, steps=2000)
    for name, landscape in ("a typed formula", typed), ("`rosenbrock`", builtin("rosenbrock").changed(steps=2000)):
        user.load(landscape)
        racers = [racer_text(landscape, optimizer.name) for optimizer in OPTIMIZERS]
        user.time(partial(user.session.change_options, "Race", algorithms=racers))
        frames(f"Dragging the start of seven paths of 2,000 steps on {name}", user.drag(1.5), 60)
    formulas = [partial(user.canvas.change, "Formula", formula=f"{FORMULA} + {n}*x*y/100") for n in range(3)]
    within("A new formula", rested(user, formulas), 0.3)


def lessons(user):
    scenes, times = user.window.plugin(ScenesPlugin), {}
    user.window.plugin(PresentationPlugin).present(True)
    for name in lesson_names():
        user.time(partial(user.window.plugin(LessonFilesPlugin).switch_to, open_lesson(name)), lambda: scenes.settled)
        user.wait(0.5)
        for place, scene in enumerate(scenes.model.scenes):
            turn = partial(scenes.go_to_scene, place)
            times[name, scene.title] = rested(user, [turn], lambda: scenes.settled and user.sees_all())
    slowest = max(times, key=times.get)
    within(f"The next scene: the median of all {len(times)} that ship", median(times.values()), 0.2)
    within(f"… and the slowest, “{slowest[1]}”", times[slowest], 0.2)


def million_cells(user):
    path = Path(os.environ["RLSIM_HOME"]) / "million.json"
    rlsim.load(worlds.grid(worlds.field(1000))).save(path)
    user.load(worlds.grid(worlds.field(40)))  # loads the kernels

    def is_open():
        return len(user.board.subject.map) == 1000

    shown = user.time(partial(user.window.plugin(ImportPlugin).open, path), is_open)
    within("A 1000×1000 grid: opening it", shown, 2)
    within("… and to its exact answer", shown + user.time(until=lambda: user.board.exact), 2)
    user.time()
    user.canvas.move_camera(zoom=4)
    frames("… panning", user.drag(1, Qt.MouseButton.RightButton), 30)
    user.canvas.set_tool("wall")
    frames("… painting", user.drag(1), 30)
    user.time()
    memory("… memory at its peak", megabytes(peak=True), 1500)
    play(user)
    user.time(partial(wall, user, (3, 3)), lambda: user.board.snapshot and user.board.subject is user.canvas.subject)
    user.wait(1)
    memory("… and after an edit in the middle of a run", megabytes(peak=True), 1500)


SCRIPTS = animation, full_speed, long_run, editing, diagrams, comparisons, landscapes, lessons, million_cells


def run(script):
    drive(lambda user: (user.time(), user.wait(1.5), script(user)))  # start-up's own background work ends first


if __name__ == "__main__":
    os.environ["RLSIM_WARM"] = "0"
    heading("In the window", "What", "Measured", "Target")
    with screen():
        apart(warm_up, Path(os.environ["RLSIM_HOME"]) / "warm")  # as an earlier launch would have
        for script in SCRIPTS:
            if is_chosen(script.__name__):
                apart(run, script)
