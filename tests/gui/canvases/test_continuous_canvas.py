"""Editing and driving the continuous worlds on their canvases."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from rlsim.core.progress import RunLimit
from rlsim.drawing.continuous.state_map import active_tiles
from rlsim.drawing.continuous.visibility import VisibleFunction
from rlsim.drawing.linear.features import FEATURES
from rlsim.drawing.linear.spread import spread_of
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.runs.continuous.reference import FINE

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def opened(open_window):
    def open_one(name):
        window = open_window(name)
        return window, window.session, window.workspace.boards.canvas

    return open_one


@pytest.fixture
def drag(qtbot, settle):
    def through(canvas, start, end):
        qtbot.mousePress(canvas, LEFT, pos=start.toPoint())
        for point in (start + end) / 2, end:
            qtbot.mouseMove(canvas, point.toPoint())
            settle(canvas.session)
        qtbot.mouseRelease(canvas, LEFT, pos=end.toPoint())

    return through


def test_dragging_the_flag_is_one_edit_and_the_reference_follows(opened, drag, qtbot):
    _, session, canvas = opened("mountain-car")
    valley, before = canvas.picture.scene, session.board.reference.start_value
    drag(canvas, valley.goal_foot, QPointF(*valley.ground(-0.1)))
    assert session.subject.goal == pytest.approx(-0.1, abs=0.015)
    qtbot.waitUntil(lambda: session.board.reference.side == FINE, timeout=60_000)
    assert session.board.reference.start_value > before + 20
    drag(canvas, valley.start_pin, valley.start_pin + QPointF(valley.ground(-0.8)[0] - valley.ground(-0.5)[0], 0))
    assert session.subject.start == pytest.approx(-0.8, abs=0.015)
    assert session.document.undo_stack.count() == 2


def test_rocking_with_the_arrow_keys_climbs_the_hill(opened, qtbot, settle):
    window, session, canvas = opened("mountain-car")
    for _ in range(300):
        velocity = VisibleFunction(session.board).state[1]
        qtbot.keyClick(canvas, Qt.Key.Key_Right if velocity > 0 else Qt.Key.Key_Left)
        settle(session)
        if session.board.snapshot.moves[-1].terminated:
            break
    assert session.board.snapshot.counts.episodes == 1
    assert VisibleFunction(session.board).state[0] >= 0.5
    qtbot.keyClick(canvas, Qt.Key.Key_Down)
    settle(session)
    assert session.board.snapshot.moves[-1].pair == 1
    experience = window.plugin(DetailsPlugin).experience
    experience.refresh()
    assert list(experience.buttons) == ["left", "coast", "right"]


def test_cart_poles_limits_are_dragged_and_its_cart_moves_smoothly(opened, drag, qtbot, settle):
    window, session, canvas = opened("cart-pole")
    track = canvas.picture.scene
    drag(canvas, track.on_track(-2.4), track.on_track(-1.5))
    assert session.subject.max_position == pytest.approx(1.5, abs=0.03)
    window.workspace.world.tools.axes.activated.emit(0)
    assert canvas.picture.maps[0].plane.x.title == "position"
    qtbot.keyClick(canvas, Qt.Key.Key_Right)
    settle(session)
    start, half, end = (VisibleFunction(replace(session.board, motion=each)).state for each in (0, 0.5, 1))
    assert end[1] - start[1] == pytest.approx(0.195, abs=0.01)
    assert half == pytest.approx((start + end) / 2)


def test_puddles_are_added_moved_resized_and_erased(opened, drag, qtbot, settle):
    _, session, canvas = opened("puddle-world")
    place = canvas.picture.maps[0].place
    canvas.set_tool("puddle")
    drag(canvas, place(0.2, 0.1), place(0.8, 0.1))
    canvas.set_tool("select")
    drag(canvas, place(0.35, 0.1), place(0.45, 0.15))
    drag(canvas, place(0.6, 0.23), place(0.6, 0.27))
    puddle = session.subject.puddles[2]
    assert (*puddle.start, *puddle.end, puddle.radius) == pytest.approx((0.3, 0.15, 0.9, 0.15, 0.12), abs=0.015)
    drag(canvas, place(1, 1), place(0.8, 0.6))
    drag(canvas, place(0.7, 0.6), place(0.62, 0.6))
    assert (*session.subject.goal, session.subject.goal_size) == pytest.approx((0.8, 0.6, 0.18), abs=0.015)
    qtbot.mouseClick(canvas, Qt.MouseButton.RightButton, pos=place(0.2, 0.75).toPoint())
    assert session.subject.puddles[1:] == (puddle,)
    assert session.document.undo_stack.count() == 6


def test_the_lit_tiles_are_where_the_update_spread(opened, settle, qtbot):
    _, session, canvas = opened("mountain-car")
    session.run.send(lambda playback: playback.timelines[0].advance(RunLimit(steps=1)))
    settle(session)
    snapshot = session.board.snapshot
    boxes = active_tiles(snapshot.function.features, snapshot.updated_observation)
    points = np.random.default_rng(0).uniform((-1.2, -0.07), (0.6, 0.07), (3000, 2))
    covering = ((boxes[:, None, 0] <= points) & (points < boxes[:, None, 1])).all(axis=2).sum(axis=0)
    assert covering.max() > 4
    assert snapshot.function.action_values(points).min(axis=1) == pytest.approx(-0.0625 * covering)
    session.change_view(form="features")
    square = canvas.painter.picture(*FEATURES.world_part(canvas.area, session.board), canvas.theme).maps[0]
    qtbot.mouseClick(canvas, LEFT, pos=square.place(0.2, 0.04).toPoint())
    spread = spread_of(session.board, snapshot.function).snapshot.function
    assert spread.values(np.array([[0.2, 0.04], [-0.5, 0]])) == pytest.approx([1, 0], abs=0.26)


def test_a_hidden_reference_shows_nowhere(opened):
    _, session, canvas = opened("mountain-car")
    middle = canvas.picture.maps[0].plane.area.center()
    assert "Reference V" in canvas.tooltip(middle)
    session.change_view(hidden={"exact"})
    field = canvas.picture.shown.field
    assert np.isnan(field.values).all()
    assert not field.best.any()
    assert "Reference" not in canvas.tooltip(middle)
