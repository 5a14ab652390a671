import os
from pathlib import Path

from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# On Windows, the offscreen platform looks for fonts only here, and warns if it finds none.
os.environ.setdefault("QT_QPA_FONTDIR", str(Path(__file__).parent.parent / "resources/fonts"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    """The tests in tests/stress are short unless they are asked for more."""
    parser.addoption("--actions", type=int, default=300, help="how many the random user takes")
    parser.addoption("--kills", type=int, default=2, help="how many times the window's process is killed")
    parser.addoption("--mutants", type=int, default=40, help="how many altered files each reader is given")
    parser.addoption("--seed", type=int, default=0, help="for all three")
