"""What a board or an explanation says where the plain form would be hard to read."""

import pytest
from PySide6.QtCore import QRectF

from rlsim.drawing.graph.diagram import StateDiagram
from rlsim.drawing.offscreen_board import offscreen_board
from rlsim.drawing.theme import LIGHT
from rlsim.runs.view_state import Hideable, ViewState
from tests.running import ran


@pytest.mark.parametrize(("world", "quotes"), [("film-reviews", 3), ("toy-grid", 0)])
def test_states_and_actions_that_are_words_are_quoted(world, quotes):
    assert ran(world, "q-learning", steps=1).explanation.sentence.count("“") == quotes


def test_equally_likely_outcomes_are_labelled_once_unless_the_model_is_hidden(qapp):
    snapshot = ran("baird", "q-learning", steps=1)

    def labels(*hidden):
        board = offscreen_board(snapshot.setup.problem, ViewState(hidden=frozenset(hidden)), snapshot)
        diagram = StateDiagram(QRectF(0, 0, 1400, 800), board, LIGHT)
        return {label.words.text for label in (*diagram.action_labels.values(), *diagram.outcome_labels)}

    assert labels() == {"dashed 1/6 each", "solid"}
    assert not any("each" in text for text in labels(Hideable.MODEL))
