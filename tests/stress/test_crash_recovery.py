"""Killing the window during edits and saves damages no file, and its next start recovers all but the last edits."""

import multiprocessing
import time
from contextlib import suppress
from random import Random

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_file import open_lesson, write_lesson
from rlsim.files.formats.world_file import write_world
from rlsim.files.importers.open_subject import open_subject
from rlsim.lessons.lesson import Lesson
from tests.stress.editing_process import EDIT_MS, edit_until_killed

MAX_EDITS_LOST = 2500 // EDIT_MS  # counted in edits, of which a busy machine makes fewer, and not in seconds
PATIENCE = 120
WORLDS = "blocking-maze", "puddle-world", "film-reviews", "racetrack", "baird"


def run_and_kill(context, folder, random, edits, in_a_save):
    """All that a window said, which is killed after some edits: at any moment, or just as it has begun to save."""
    heard, said = context.Pipe(duplex=False)
    process = context.Process(
        target=edit_until_killed, args=(folder, said, random.random(), 0.3 if in_a_save else 0.002)
    )
    process.start()
    said.close()
    log = []
    try:
        while len(log) <= edits or (in_a_save and log[-1][0] != "saving"):
            assert heard.poll(PATIENCE)
            log.append(heard.recv())
        time.sleep(random.uniform(0, 0.004 if in_a_save else EDIT_MS / 1000))
    finally:
        process.kill()
        process.join()
    with heard, suppress(EOFError, OSError):
        while True:
            log.append(heard.recv())
    return log


def pytest_generate_tests(metafunc):
    """The kills are shared among as many kinds of world as get two each."""
    kills = metafunc.config.getoption("kills")
    names = WORLDS[: max(kills // 2, 1)]
    metafunc.parametrize(("name", "kills"), [(name, kills // len(names)) for name in names])


def test_being_killed_loses_only_the_last_edits(tmp_path, pytestconfig, name, kills):
    random = Random(f"{name} {pytestconfig.getoption('seed')}")
    context = multiprocessing.get_context("spawn")
    if "forkserver" in multiprocessing.get_all_start_methods():  # which imports the window only once
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([edit_until_killed.__module__])
    world = builtin(name).changed(name="0")
    write_world(tmp_path / "world.json", world)
    write_lesson(tmp_path / "lesson.json", Lesson(title="0"))
    last, seconds_lost, inside_saves = None, [], 0
    for kill in range(kills + 1):  # the last window only says what it has found
        in_a_save = kill % 2 == 1
        edits = random.randint(1, 20) if in_a_save else random.randint(MAX_EDITS_LOST + 5, MAX_EDITS_LOST + 35)
        log = run_and_kill(context, tmp_path, random, edits * (kill < kills), in_a_save)
        if last:
            lost = [when for what, number, when in last if what == "edited" and number > log[0][1]]
            assert len(lost) <= MAX_EDITS_LOST
            assert log[0][1] >= last[0][1]
            seconds_lost.append(last[-1][2] - lost[0] if lost else 0)
            inside_saves += last[-1][0] == "saving"
        saved = max((number for what, number, _ in log if what == "saved"), default=0)
        on_disk = open_subject(tmp_path / "world.json").subject
        assert on_disk.changed(name="0") == world
        assert min(int(on_disk.name), int(open_lesson(tmp_path / "lesson.json").title)) >= saved
        last = log
    print(f"{kills} kills, {inside_saves} inside a save; at most {max(seconds_lost):.1f} s of edits were lost")
