"""How soon each shipped scene is on screen while presenting: `python -m benchmarks.scenes`. It needs a display.

The first pass compiles and loads, and is left out. CPU time is that of all threads, and is steadier on a busy machine.
"""

import statistics
import sys
import time
from functools import partial

from benchmarks.driving import drive
from rlsim.files.lesson_file import lesson_names, open_lesson
from rlsim.gui.features.lessons import Lessons
from rlsim.gui.features.presenting import Presenting
from rlsim.gui.features.scenes import Scenes

TARGET = 0.2  # seconds


def turn_through(user, name):
    """Each scene's seconds on the clock, its CPU seconds and its title."""
    scenes = user.window.feature(Scenes)
    user.time(partial(user.window.feature(Lessons).switch_to, open_lesson(name)), until=lambda: scenes.settled)
    for place, scene in enumerate(scenes.model.scenes):
        user.wait(0.3)
        began = time.perf_counter(), time.process_time()
        user.time(partial(scenes.turn_to, place), until=lambda: scenes.settled)
        user.time(until=lambda: True)  # one more turn of the event loop paints it
        yield time.perf_counter() - began[0], time.process_time() - began[1], scene.title


def report(user):
    user.window.feature(Presenting).present(True)
    for _ in range(2):
        rows = [row for name in lesson_names() for row in turn_through(user, name)]
    for column, clock in enumerate(["Clock", "CPU"]):
        times = sorted((row[column], row[2]) for row in rows)
        median, late = statistics.median(seconds for seconds, _ in times), sum(each[0] > TARGET for each in times)
        slowest = ", ".join(f"{title} {seconds * 1000:.0f}" for seconds, title in times[:-4:-1])
        print(f"{clock}: median {median * 1000:.0f} ms; {late} of {len(rows)} over the target; slowest: {slowest}")


if __name__ == "__main__":
    sys.exit(drive(report))
