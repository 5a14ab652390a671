import pytest

from tests.drawing.web.browser import recorded_scenes
from tests.gui.classroom import scene


@pytest.fixture
def saved(room, tmp_path, monkeypatch):
    """`saved(command)` is the one scene of the page that the command writes."""
    monkeypatch.setattr("rlsim.gui.export.web_pages.ask_save_path", lambda *_: tmp_path / "page.html")
    monkeypatch.setattr("rlsim.drawing.web.page._SCENE_BUDGET", 0)
    monkeypatch.setattr("rlsim.drawing.web.page._ALONE_BUDGET", 0)

    def save(command):
        assert room.window.commands[command].isEnabled()
        room.window.commands[command].trigger()
        (only,) = recorded_scenes((tmp_path / "page.html").read_text("utf-8"))
        return only

    return save


def test_a_lessons_page_has_the_edits_on_screen_and_may_leave_out_the_answers(room, saved):
    assert not room.window.commands["lesson-page"].isEnabled()
    room.open(scene(controls=[], sliders=["slip"], reveals=[{"text": "Because."}]))
    room.edit(slip=0.25)
    stages = saved("lesson-page")["stages"]
    slider = stages[0]["sliders"][0]
    assert ([stage["text"] for stage in stages], slider["values"][slider["own"]]["text"]) == (["", "Because."], "0.25")
    assert len(saved("lesson-page-blank")["stages"]) == 1


def test_the_page_of_a_run_goes_as_far_as_the_run_has(room, saved):
    for _ in range(3):
        room.do("step")
    assert [frame["tick"] for frame in saved("run-page")["stages"][0]["frames"]] == [0, 1, 2, 3]
