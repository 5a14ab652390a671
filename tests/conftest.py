import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# On Windows, the offscreen platform looks for fonts only here, and warns if it finds none.
os.environ.setdefault("QT_QPA_FONTDIR", str(Path(__file__).parent.parent / "resources/fonts"))

gc.set_threshold(20_000)  # numba makes millions of objects as it compiles, and collecting often slows it

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    """The tests in tests/stress are short unless they are asked for more."""
    parser.addoption("--actions", type=int, default=300, help="how many the random user takes")
    parser.addoption("--kills", type=int, default=2, help="how many times the window's process is killed")
    parser.addoption("--mutants", type=int, default=30, help="how many altered files each reader is given")
    parser.addoption("--edges", type=int, default=0, help="how many extreme settings each algorithm gets on each world")
    parser.addoption("--seed", type=int, default=0, help="for all four")
    parser.addoption("--every-scene", action="store_true", help="present long lessons whole, not every third scene")
    parser.addoption("--every-kernel", action="store_true", help="check that compiling ahead leaves no kernel out")


@pytest.fixture
def lesson_sample(request):
    """A shipped lesson to present in the window. tests/lessons checks the claims of every scene in any case."""
    from rlsim.files.formats.lesson_file import open_lesson

    def sample(name, first=0):
        whole = open_lesson(name)
        is_short = len(whole.scenes) < 15 or request.config.getoption("every_scene")
        return whole if is_short else whole.changed(scenes=whole.scenes[first::3])

    return sample
