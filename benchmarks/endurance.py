"""The real window at full speed for half an hour, or for the minutes given, with its memory at each minute."""

import math
import os
import sys

from benchmarks.driving import drive
from benchmarks.measuring import heading, megabytes, row
from benchmarks.screen import screen


def endure(user, minutes):
    run = user.session.run
    user.time(lambda: user.session.change_options("Choose", algorithms=("q-learning",)))
    run.set_speed(math.inf)
    run.play()
    heading("Q-learning on four-by-three at full speed", "Minute", "Steps", "Memory", "Frames a second", "Load")
    for minute in range(1, minutes + 1):
        user.wait(60)
        figures = f"{run.snapshot.counts.steps:,}", f"{megabytes():.1f} MB", f"{user.frame_rate:.0f}"
        row(str(minute), *figures, f"{os.getloadavg()[0]:.1f}")
    return int(not run.playing)


if __name__ == "__main__":
    with screen():
        sys.exit(drive(lambda user: endure(user, int("".join(sys.argv[1:]) or 30))))
