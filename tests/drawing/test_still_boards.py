"""An exported picture leaves out the agent."""

import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.drawing.continuous.visibility import VisibleFunction
from rlsim.drawing.offscreen_board import offscreen_board
from rlsim.drawing.painter import painter_for
from rlsim.drawing.theme import LIGHT
from rlsim.runs.view_state import ViewState
from tests.running import graph, ran

CHAIN = graph(*((str(at), "go", str(at + 1), 0) for at in range(60)), terminal=["60"], start="0")


@pytest.mark.parametrize("world", ["toy-grid", "football", "blackjack", CHAIN], ids=["grid", "graph", "cards", "bars"])
def test_a_still_board_has_no_agent(qapp, monkeypatch, world):
    snapshots = (ran(world, "q-learning", steps=steps) for steps in range(1, 50))
    snapshot = next(each for each in snapshots if each.agent is not None)
    painter, drawn = painter_for(snapshot.setup.subject), []
    for name, module in list(sys.modules.items()):
        if name.startswith("rlsim.drawing.") and hasattr(module, "draw_agent"):
            monkeypatch.setattr(module, "draw_agent", lambda *_, **keys: drawn.append(True))
    board = offscreen_board(
        snapshot.setup.problem, ViewState(form=painter.values_form if world == "blackjack" else ""), snapshot
    )
    image = QImage(800, 500, QImage.Format.Format_RGB32)
    for still in True, False:
        with QPainter(image) as qpainter:
            painter.paint(qpainter, QRectF(image.rect()), replace(board, still=still), LIGHT)
        assert bool(drawn) != still


@pytest.mark.parametrize("limit", [{"steps": 5}, {"episodes": 1}], ids=["during an episode", "after one"])
def test_a_still_board_shows_the_same_slice_of_the_states(qapp, limit):
    snapshot = ran("cart-pole", "semi-gradient-sarsa:features=tiles", **limit)
    board = offscreen_board(snapshot.setup.problem, ViewState(), snapshot)
    live, still = (VisibleFunction(replace(board, still=each))._origin for each in (False, True))
    assert live == still
    assert any(live) == ("steps" in limit)
