"""Clocks, memory, and Markdown tables."""

import multiprocessing
import os
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def timed(work, seconds=0.5, given=tuple):
    """The result, and the least time of the calls that fit in about so many seconds. `given` makes their arguments."""
    times, began = [], time.perf_counter()
    while not times or time.perf_counter() - began < seconds:
        arguments, start = given(), time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return result, min(times)


def compiled_and_timed(work, seconds=0.5):
    work()
    return timed(work, seconds)


def apart(work, *arguments, cores=2):
    """The result of some work in a process of its own, which can use only so many cores."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.sched_setaffinity, (0, allowed)) as pool:
        return pool.submit(work, *arguments).result()


def megabytes(peak=False):
    """This process's resident memory."""
    return int(re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def forget_peak():
    Path("/proc/self/clear_refs").write_text("5")


def is_chosen(name):
    """Whether a name holds the word given on the command line."""
    return "".join(sys.argv[1:]).lower() in name.lower()


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.{0 if seconds >= 0.01 else 1}f} ms"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def judged(target, met):
    return target if met else f"**{target}: missed**"


def within(what, seconds, target):
    row(what, duration(seconds), judged(f"{target:g} s" if target >= 1 else f"{1000 * target:g} ms", seconds <= target))
