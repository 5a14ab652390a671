from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from rlsim.core.explanation import TableEntry
from rlsim.drawing.export.figure import board_figure, figure_image
from rlsim.drawing.offscreen_board import offscreen_board
from rlsim.drawing.primitives.shapes import inset
from rlsim.drawing.text import PAINTER
from rlsim.drawing.text.context import TextContext
from rlsim.drawing.text.samples import sample_responses
from rlsim.drawing.text.tree import TreeLayout
from rlsim.drawing.theme import LIGHT
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.rlhf.plugin import RLHFPlugin
from rlsim.mdp.exact.frontier import response_shares
from rlsim.runs.view_state import Hideable, ViewState
from tests.gui.classroom import scene
from tests.gui.conftest import PATIENCE_MS
from tests.running import ran

SHORT = builtin("film-reviews").changed(max_words=3)
TUNE_PAGE = 3


def board_of(world, algorithm, **view):
    snapshot = ran(world, algorithm, ticks=200)
    return offscreen_board(snapshot.setup.problem, ViewState(**view), snapshot)


@pytest.fixture
def window(open_window):
    return open_window(SHORT)


def test_typing_edits_the_world_and_a_mistake_stays_by_its_field(window, qtbot, settle):
    session, palette = window.session, window.workspace.world.tools
    field = palette.fields["corpus"]
    field.appendPlainText("the film was  <b>odd</b>")
    qtbot.waitUntil(lambda: "the film was <b>odd</b>" in session.subject.corpus)
    settle(session)
    assert "<b>odd</b>" in session.board.mdp.actions_of(0)
    session.document.undo_stack.undo()
    assert field.toPlainText().splitlines() == list(SHORT.corpus)

    palette.fields["scores"].setPlainText("good lots")
    qtbot.waitUntil(palette.problem.isVisible)
    assert session.subject.scores == SHORT.scores
    palette.fields["prompts"].setPlainText("no such word")
    qtbot.waitUntil(lambda: session.settled and session.board.mdp is None)
    assert not window.grab().isNull()


def test_the_stages_follow_a_judgement(window, qtbot, settle):
    session, judging = window.session, window.plugin(RLHFPlugin)
    asked = session.board.snapshot.extra.log.waiting
    qtbot.keyClick(judging.segments, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: session.settled and session.board.snapshot.counts.steps == 1)
    left, right = session.board.snapshot.extra.rewards[list(asked)]
    assert right > left
    pictures = []
    for page in range(4):
        judging.bar.setCurrentIndex(page)
        pictures.append(window.workspace.boards.grab().toImage())
    assert all(pictures.count(each) == 1 for each in pictures)
    session.document.undo_stack.undo()
    qtbot.waitUntil(lambda: session.settled and not session.board.snapshot.extra.rewards.any())


def test_a_drag_across_the_plot_lowers_beta_in_one_undo_step(window, qtbot, settle):
    session, canvas = window.session, window.workspace.boards.canvas
    window.plugin(RLHFPlugin).bar.setCurrentIndex(TUNE_PAGE)
    session.change_view(form="frontier")
    session.run.step("steps", 100)
    settle(session)
    betas, y = [], canvas.height() // 2
    qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(80, y))
    for x in 120, 250:
        qtbot.mouseMove(canvas, QPoint(x, y))
        settle(session)
        betas.append(session.board.snapshot.setup.kl)
    qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton)
    assert betas[0] > betas[1] > 0
    assert session.document.undo_stack.count() == 1

    session.change_view(form="methods")
    waiting = canvas.grab().toImage()
    qtbot.waitUntil(lambda: not canvas.is_tracing, timeout=PATIENCE_MS)
    assert session.view.form == "methods"
    assert canvas.grab().toImage() != waiting


def test_a_click_opens_a_word_of_the_tree(window, qtbot):
    session, canvas = window.session, window.workspace.boards.canvas
    window.plugin(RLHFPlugin).bar.setCurrentIndex(TUNE_PAGE)
    session.change_view(form="tree")

    def layout():
        return TreeLayout(inset(canvas.area, 6), TextContext(session.board, session.theme))

    qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=layout().box_of(TableEntry(0)).center().toPoint())
    assert session.board.selected_name == "the film was"
    assert all(layout().box_of(TableEntry(0, pair)) for pair in session.board.mdp.pairs(0))


def test_a_sample_is_fair_to_the_policy():
    context = TextContext(board_of(SHORT, "rlhf:kl=0.5"), LIGHT)
    drawn = np.bincount(sample_responses(context, context.policy, 1000), minlength=len(context.responses))
    assert drawn / 1000 == pytest.approx(response_shares(context.mdp, context.policy), abs=0.0011)


@pytest.mark.parametrize("form", [form for form in PAINTER.forms if form != "methods"])
def test_a_hidden_taste_shows_in_no_picture(form):
    question = ran(SHORT, "rlhf").extra.question
    worlds = (
        SHORT.changed(scores=scores, judgements=[question.judged(for_left=1)]) for scores in ({"good": 2}, {"dull": 1})
    )
    boards = [board_of(world, "rlhf:queries=0,kl=0.5", form=form) for world in worlds]
    hidden = [replace(each, view=each.view.changed(hidden={Hideable.MEANS})) for each in boards]
    pictures = [figure_image(board_figure(each), 500) for each in (*hidden, *boards)]
    assert pictures[0] == pictures[1]
    assert pictures[2] != pictures[3] or form == "tree"  # which never shows the scores


def test_a_scene_opens_on_the_page_of_pre_training(room):
    room.open(scene(), scene(world="film-reviews", algorithm="rlhf", page="corpus"))
    room.press(Qt.Key.Key_PageDown)
    bar = room.window.plugin(RLHFPlugin).bar
    assert "Pre-train" in bar.tabText(bar.currentIndex())
