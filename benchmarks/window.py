"""The real window at 1600×900. A time runs from an action to the frame that shows its result, and is a median.

`python -m benchmarks.window` takes about three minutes once the kernels are compiled. A word after it picks the parts
whose names hold it, as in `python -m benchmarks.window views`.
"""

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
from benchmarks.measuring import apart, duration, heading, is_chosen, judged, megabytes, row, within
from benchmarks.screen import screen
from rlsim.api.precompile import compiled_stamp
from rlsim.drawing.horizon import longest_horizon
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.lesson_file import lesson_names, open_lesson, subject_of
from rlsim.gui.compare.document import CompareMode
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.compilation.warm_up import warm_up
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.lessons.presenting.plugin import PresentationPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.policies.plugin import PoliciesPlugin
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS
from rlsim.runs.compare.defaults import as_boards
from rlsim.runs.continuous.reference import FINE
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
# What is shown, the world, the algorithm and the form.
VIEWS = (
    ("A grid", "cliff-walking", "q-learning", ""),
    ("Blackjack", "blackjack", "mc-exploring-starts", ""),
    ("A bandit's beliefs", "ten-armed-testbed", "thompson", ""),
    ("A diagram", "football", "q-learning", ""),
    ("A search tree", "cliff-walking", "mcts", ""),
    ("A priority queue", "dyna-maze", "prioritized-sweeping", ""),
    ("A planner's policies", "car-rental", "policy-iteration", "policies"),
    ("A track", "racetrack", "mc-on-policy", "track"),
    ("Maps by coordinates", "easy21", "sarsa-lambda", "maps"),
    ("A line of states", "gambler", "q-learning", "line"),
    ("A linear fit", "random-walk-1000", "gradient-mc", "fit"),
    ("Weights", "random-walk-1000", "semi-gradient-td", "weights"),
    ("Features", "puddle-world", "semi-gradient-sarsa", "features"),
    ("A continuous world", "mountain-car", "semi-gradient-sarsa", "world"),
    ("Its surface", "mountain-car", "true-online-sarsa", "surface"),
    ("A network's maps", "cart-pole", "ppo", "maps"),
    ("A network", "cart-pole", "dqn", "network"),
    ("Responses", "film-reviews", "ppo", "responses"),
    ("A tree of words", "film-reviews", "grpo", "tree"),
)
FROM_THE_BOOK = "cliff-walking", "windy-grid", "dyna-maze", "random-walk", "maximization-bias", "ten-armed-testbed"
LARGE_FIGURES = "Figure 2.6:", "Figure 9.5:", "Figure 10.4:", "Figure 12.8:"  # benchmarks.textbook times them all
FORMULA = "sin(3*x)*cos(2*y) + exp(-x^2) + (x^2 + y^2)/5"


def keeps_up(rate, target):
    """Qt's animations tick every 16 ms, so one late frame in a short sample would otherwise count as a miss."""
    return rate >= 0.97 * target


def frames(what, rate, target):
    row(what, f"{rate:.0f} frames/s", judged(f"{target}", keeps_up(rate, target)))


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


def playing(user, what):
    """One row for 60 steps a second, full speed and Pause. A planner may finish too soon for the last two."""
    run = user.session.run
    user.time(run.step)  # loads the kernels
    play(user, 60)
    user.wait(0.6)
    found, met = [f"{user.frame_rate:.0f} frames/s at {1000 * user.frame_cost:.0f} ms"], keeps_up(user.frame_rate, 60)
    play(user)
    user.wait(0.6)
    if run.playing:
        rate, pause = user.frame_rate, user.time(run.pause)
        found += f"{rate:.0f} frames/s", duration(pause)
        met = met and keeps_up(rate, 30) and pause <= 0.05
    row(what, ", ".join(found), judged(", ".join(["60", "30", "50 ms"][: len(found)]), met))


def views(user):
    for what, name, algorithm, form in VIEWS:
        user.load(builtin(name), algorithm, form)
        playing(user, f"{what}: `{algorithm}` on `{name}`")
    user.load(builtin("film-reviews").changed(max_words=11), "ppo", "frontier")
    playing(user, f"Reward against KL: `ppo` on a text world of {user.board.mdp.state_count:,} states")
    page = user.window.plugin(ComparePlugin)
    user.load(builtin("cliff-walking"))
    user.time(partial(page.show, as_boards(["sarsa", "q-learning", "expected-sarsa", "dyna-q"])))
    playing(user, f"{len(page.boards)} boards side by side on `cliff-walking`")
    page.show(None)
    memory("Memory at its peak, after all those views", megabytes(peak=True), 400)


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
    user.load(builtin("car-rental"))
    prices = [partial(user.canvas.change, "Price", price=price) for price in (9, 11, 12)]
    within("A parameter of `car-rental` changed, to the exact answer", rested(user, prices), 0.3)


def reference_answers(user):
    user.load(builtin("mountain-car"))
    times = []
    for force in 0.0011, 0.0012, 0.0009:
        coarse = user.time(partial(user.canvas.change, "Force", force=force))
        times.append((coarse, coarse + user.time(until=lambda: user.board.reference.side == FINE)))
    coarse, fine = map(median, zip(*times, strict=True))
    within("`mountain-car` edited, to a coarse reference answer", coarse, 0.1)
    within("… and to the fine one", fine, 1)


def horizons(user):
    for name, world in ("`car-rental`", builtin("car-rental")), ("a 40×40 grid", worlds.grid(worlds.field(40))):
        user.load(world)
        longest = longest_horizon(user.board.mdp)
        seconds = user.time(partial(user.session.change_view, steps_left=longest), lambda: user.painted)
        within(f"The horizon's slider moved to its end on {name}, {longest:,} steps", seconds, 0.1)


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
            f"Dragging one of a diagram's 140 states, each with two actions of {name}", user.drag(1, start=state), 60
        )
    places = user.canvas.subject.positions
    moves = [partial(user.canvas.change, "Move", positions=places | {"2,3": (5.4 + by, 3.9)}) for by in (0.2, 0.3, 0.4)]
    within("… and a state put down, to the new diagram", rested(user, moves), 0.1)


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
    page.show(None)


def figures(user):
    page, first, last = user.window.plugin(ComparePlugin), {}, {}
    for scene in open_lesson("sutton-and-barto").scenes:
        if scene.title.startswith(LARGE_FIGURES):
            user.load(subject_of(scene))
            user.session.put_options(scene.options)
            spec = next(reveal.compare for reveal in scene.reveals if reveal.compare)
            user.time(partial(page.show, spec), lambda: page.plotted)
            page.results.stop()
            user.rest()
            name, before = scene.title.partition(":")[0].lower(), page.plotted.compared
            move = partial(user.session.change_options, "Seed", seed=1)
            first[name] = user.time(move, lambda: page.plotted.compared is not before)  # noqa: B023
            last[name] = first[name] + user.time(until=lambda: page.results.settled)
            page.show(None)
    for what, times, target in ("first curves", first, 0.2), ("all runs", last, 3):
        name = max(times, key=times.get)
        within(f"A slider moved, to {what}: the slowest of {len(times)} large figures, {name}", times[name], target)


def landscapes(user):
    typed = builtin("ravine").changed(formula=FORMULA, steps=2000)
    for name, landscape in ("a typed formula", typed), ("`rosenbrock`", builtin("rosenbrock").changed(steps=2000)):
        user.load(landscape)
        racers = [racer_text(landscape, optimizer.name) for optimizer in OPTIMIZERS]
        user.time(partial(user.session.change_options, "Race", algorithms=racers))
        frames(f"Dragging the start of seven paths of 2,000 steps on {name}", user.drag(1), 60)
    formulas = [partial(user.canvas.change, "Formula", formula=f"{FORMULA} + {n}*x*y/100") for n in range(3)]
    within("A new formula", rested(user, formulas), 0.3)


def lessons(user):
    scenes, times = user.window.plugin(ScenesPlugin), {}
    user.session.document.mark_saved(None)  # or the window would ask about the last part's edits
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


def million_arrows(user):
    user.load(worlds.grid(worlds.field(1000)))
    waited = user.time(user.window.plugin(PoliciesPlugin).copy_shown, lambda: user.board.painted)
    row("A million arrows copied to My policy, to their exact values", duration(waited), "")
    within("… the longest stall meanwhile", user.stall, 0.5)


# Each group has a window of its own, so that its memory is its own.
GROUPS = (
    (views, full_speed, editing, reference_answers, horizons, diagrams, comparisons, figures, landscapes, lessons),
    (long_run,),
    (million_cells,),
    (million_arrows,),
)


def run(scripts):
    def in_turn(user):
        user.time()
        user.wait(1)  # start-up's own background work ends first
        for script in scripts:
            script(user)

    drive(in_turn)


if __name__ == "__main__":
    os.environ.update(RLSIM_WARM="0", OPENBLAS_NUM_THREADS="1")  # the window sets the second, but NumPy loads before it
    heading("In the window", "What", "Measured", "Target")
    with screen():
        if is_chosen("compile") and (stamp := compiled_stamp()) and not stamp.exists():
            apart(warm_up, stamp)  # as an earlier launch would have
        for group in GROUPS:
            if chosen := [script for script in group if is_chosen(script.__name__)]:
                apart(run, chosen)
    print("\nA view's row gives frames at 60 steps a second, with the processor time of the window's thread for each;")
    print("then frames at full speed, and the wait for Pause.")
