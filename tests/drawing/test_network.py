from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

import rlsim
from rlsim.drawing.network.activity import Activity
from rlsim.drawing.network.forms import NETWORK
from rlsim.drawing.offscreen_board import offscreen_board
from rlsim.drawing.painter import painter_for
from rlsim.drawing.primitives.text import record_text_boxes
from rlsim.drawing.theme import LIGHT
from rlsim.runs.view_state import Hideable, ViewState

pytestmark = pytest.mark.usefixtures("qapp")


def board_of(world, algorithm, form="network", steps=200):
    snapshot = rlsim.run(world, algorithm, steps=steps).snapshot
    return offscreen_board(snapshot.setup.problem, ViewState(form=form), snapshot)


def test_the_outputs_drawn_are_the_runs_q_in_the_selected_state():
    board = board_of("four-by-three", "dqn")
    board = replace(board, selected=board.mdp.state_named("0,2"))
    inputs, *_, outputs = Activity(board, board.snapshot.networks[0]).columns(5)
    drawn = [float(text.replace("−", "-")) for text in outputs.numbers]
    assert drawn == pytest.approx(board.snapshot.tables.q[board.mdp.pairs(board.selected)], abs=1e-3)
    on = inputs.numbers.index("on")
    assert inputs.names[on] == "in 0,2"
    assert np.argwhere(inputs.maps[on] == 1).tolist() == [[2, 2]]  # rows count from the bottom


def test_hidden_values_and_arrows_are_not_given_away():
    board = board_of("mountain-car", "dqn")
    board = replace(board, view=board.view.changed(hidden={Hideable.VALUES, Hideable.ARROWS}))
    outputs = Activity(board, board.snapshot.networks[0]).columns(5)[-1]
    assert outputs.numbers == ("?",) * 3
    assert np.isnan(outputs.maps).all()


def test_each_state_can_be_clicked_on_a_map():
    board, rect = board_of("four-by-three", "dqn:hidden=4"), QRectF(0, 0, 700, 420)
    points = (QPointF(x, y) for x in range(500, 700, 35) for y in range(40, 200, 25))
    found = {entry.state for point in points if (entry := NETWORK.entry_at(point, rect, board, LIGHT))}
    assert found == set(np.flatnonzero(board.mdp.live))


@pytest.mark.parametrize(
    ("world", "algorithm", "form"),
    [
        ("cart-pole", "dqn", "network"),
        ("cart-pole", "ppo", "critic"),
        ("cliff-walking", "ppo:hidden=8", "network"),
        ("car-rental", "dqn:inputs=features", "network"),
        ("three-armed-bandit", "dqn:hidden=1", "network"),
        ("cliff-walking", "dqn:optimizer=sgd,lr=1e30", "network"),
    ],
)
def test_it_is_offered_and_its_words_do_not_overlap(world, algorithm, form):
    board = board_of(world, algorithm, form)
    painter = painter_for(board.subject)
    assert form in painter.offered_forms(board)
    image = QImage(760, 440, QImage.Format.Format_RGB32)
    with QPainter(image) as qpainter:
        painter.paint(qpainter, QRectF(0, 0, 60, 40), board, LIGHT)
        with record_text_boxes() as boxes:
            painter.paint(qpainter, QRectF(image.rect()), board, LIGHT)
    beside_layers = [box for box in boxes if 0 <= box.left() < 520 and box.top() > 8]
    assert len(beside_layers) > 8
    assert not any(one.intersects(other) for at, one in enumerate(beside_layers) for other in beside_layers[:at])
