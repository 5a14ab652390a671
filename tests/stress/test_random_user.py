import faulthandler
import gc

import pytest

from tests.stress.random_user import PATIENCE, RandomUser
from tests.stress.reach import WANTED

ENOUGH_TO_REACH_ALL = 10_000


@pytest.mark.qt_no_exception_capture
def test_a_random_user_breaks_nothing(qapp, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("RLSIM_HOME", str(tmp_path / "home"))
    user = RandomUser(pytestconfig.getoption("seed"))
    gc.disable()  # as in the application
    try:
        with user.seated(tmp_path / "files"):
            for _ in range(pytestconfig.getoption("actions")):
                faulthandler.dump_traceback_later(2 * PATIENCE, exit=True, file=2)  # a frozen window raises nothing
                user.act()
            user.rest()
    finally:
        faulthandler.cancel_dump_traceback_later()
        gc.enable()
        print(*user.trail, dict(user.done), dict(sorted(user.reached.items())), sep="\n")
    if user.done["actions"] >= ENOUGH_TO_REACH_ALL:
        assert {wanted for wanted in WANTED if not user.reached[wanted]} == set()
