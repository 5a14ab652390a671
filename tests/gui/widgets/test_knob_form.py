import pytest
from PySide6.QtCore import Qt

from rlsim.algorithms.catalogue import ALGORITHMS, choose
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.explanation import TextTable
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.listing_view import ListingModel


@pytest.fixture
def form(qtbot):
    def apply(model, text, gesture):
        made.edits.append((model, gesture))
        made.show_model(model)

    made = KnobForm(apply)
    made.edits = []
    qtbot.addWidget(made)
    return made


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@pytest.mark.parametrize(("typed", "value"), [("0.123456", 0.123456), ("0,25", 0.25), ("2/3", 2 / 3)])
def test_the_field_takes_an_exact_number(form, qtbot, typed, value):
    form.show_model(builtin("four-by-three"))
    enter(qtbot, form.controls["slip"].number.field, typed)
    assert [model.slip for model, _ in form.edits] == [value]


@pytest.mark.parametrize(("typed", "said"), [("1.5", "less than or equal to 1"), ("lots", "not a number")])
def test_a_refusal_shows_beside_the_field_and_changes_nothing(form, qtbot, typed, said):
    form.show_model(builtin("four-by-three"))
    enter(qtbot, form.controls["slip"].number.field, typed)
    assert said in form.controls["slip"].problem.text()
    assert form.edits == []


def test_a_drag_gives_round_numbers_under_one_gesture(form):
    form.show_model(builtin("four-by-three"))
    slider = form.controls["slip"].number.slider
    for notches in (30, 57), (70,):
        slider.setSliderDown(True)
        for notch in notches:
            slider.setValue(notch)
        slider.setSliderDown(False)
    (first, drag), (second, same), (third, other) = form.edits
    assert (first.slip, second.slip, third.slip) == (0.3, 0.57, 0.7)
    assert drag is same is not other


def test_every_schedule_in_the_menu_is_valid(form):
    form.show_model(choose("sarsa").parameters)
    for action in form.controls["alpha"].menu.actions():
        action.trigger()
    names = [str(model.alpha).partition(":")[0] for model, _ in form.edits]
    assert names == ["0.1", "average", "visits", "linear", "decay", "inverse", "inverse-visits"]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_both_ends_of_every_slider_make_parameters_that_survive_as_text(form, name):
    form.show_model(choose(name).parameters)
    for control in form.controls.values():
        if hasattr(control, "number"):
            for notch in control.number.slider.maximum(), 0:
                control.number.slider.setValue(notch)
                assert not control.problem.text()
    assert form.edits
    assert all(choose(AlgorithmChoice(ALGORITHMS[name], model).text).parameters == model for model, _ in form.edits)


def test_the_listing_is_a_sound_item_model(qtmodeltester):
    model = ListingModel()
    model.set_listing(TextTable(("s", "r"), (("A", "1"), ("B", "2"))))
    qtmodeltester.check(model)
    assert model.index(1, 0).data() == "B"


def test_a_press_on_the_groove_brings_the_handle_there_and_starts_a_drag(open_window, qtbot):
    window = open_window()
    slider, document = window.workspace.world.form.controls["slip"].number.slider, window.session.document
    qtbot.mousePress(slider, Qt.MouseButton.LeftButton, pos=slider.rect().center())
    assert document.subject.slip == pytest.approx(0.5, abs=0.011)
    qtbot.mouseMove(slider, slider.rect().topRight())
    qtbot.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=slider.rect().topRight())
    assert (document.subject.slip, document.undo_stack.count(), slider.isSliderDown()) == (1, 1, False)


@pytest.mark.parametrize(("typed", "values"), [("10,000", [10_000]), ("1e4", [10_000]), ("10.000", []), ("2,5", [])])
def test_a_count_with_its_thousands_marked_is_never_taken_for_a_small_one(form, qtbot, typed, values):
    form.show_model(choose("dqn").parameters)
    enter(qtbot, form.controls["buffer"].number.field, typed)
    assert [model.buffer for model, _ in form.edits] == values
    assert bool(form.controls["buffer"].problem.text()) == (not values)
