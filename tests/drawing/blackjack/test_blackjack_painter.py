from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.core.progress import RunLimit
from rlsim.drawing.blackjack import PAINTER
from rlsim.drawing.blackjack.card_table import hand_captions, hand_in_play
from rlsim.drawing.blackjack.painter import BlackjackRenderer
from rlsim.drawing.board import Board, BoardMark, MarkTone
from rlsim.drawing.theme import LIGHT
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState
from rlsim.worlds.blackjack import Blackjack

pytestmark = pytest.mark.usefixtures("qapp")

WIDE, NARROW = QRectF(0, 0, 880, 520), QRectF(0, 0, 290, 520)


def timeline_of(episodes=0, options=None, **rules):
    timeline = Timeline(
        RunSetup(CompiledWorld(Blackjack(**rules)), RunOptions(algorithms=("q-learning",), **options or {}))
    )
    timeline.advance(RunLimit(episodes=episodes), None)
    return timeline


def board_of(timeline, **view):
    problem = timeline.setup.problem
    return Board(problem.subject, problem.mdp, problem.exact, timeline.snapshot(), view=ViewState(**view))


def painted(board, rect=WIDE, margin=0):
    outer = rect.translated(margin, margin)
    image = QImage(int(rect.width()) + 2 * margin, int(rect.height()) + 2 * margin, QImage.Format.Format_RGB32)
    image.fill(LIGHT.panel)
    with QPainter(image) as qpainter:
        PAINTER.paint(qpainter, outer, board, LIGHT)
    return np.array(image.constBits()).view(np.uint32).reshape(image.height(), -1)


def place(board, entry, rect=WIDE):
    return BlackjackRenderer(rect, board, board.mdp, LIGHT).place_of(entry)


def within(pixels, rect, grown=0):
    left, top, right, bottom = np.rint(rect.adjusted(-grown, -grown, grown, grown).getCoords()).astype(int)
    return pixels[top:bottom, left:right]


def fill_of(pixels, rect):
    colours, counts = np.unique(within(pixels, rect), return_counts=True)
    return colours[counts.argmax()]


@pytest.mark.parametrize("rect", [WIDE, NARROW])
@pytest.mark.parametrize("double_down", [False, True])
def test_every_pair_is_found_where_it_is_drawn(rect, double_down):
    board = board_of(timeline_of(double_down=double_down), layer="q")
    picture = BlackjackRenderer(rect, board, board.mdp, LIGHT)
    for pair, state in enumerate(board.mdp.state_of):
        cell = picture.place_of(TableEntry(state, pair))
        assert rect.contains(cell)
        assert not cell.intersects(picture.layout.table or QRectF())
        assert picture.entry_at(cell.center()) == TableEntry(state, pair)


def test_a_surface_point_is_found_where_it_is_drawn():
    board = board_of(timeline_of(), form="surface")
    entry = TableEntry(board.mdp.state_named("soft 15 vs 7"))
    assert PAINTER.entry_at(place(board, entry).center(), WIDE, board) == entry


@pytest.mark.parametrize("form", PAINTER.forms)
def test_every_layer_fills_its_rectangle_and_no_more(form):
    timeline = timeline_of(2000, double_down=True)
    for layer, rect in product(BoardLayer, (WIDE, NARROW)):
        inked = painted(board_of(timeline, form=form, layer=layer), rect, margin=10) != LIGHT.panel.rgb()
        assert inked.sum() == inked[10:-10, 10:-10].sum() > 0.03 * inked.size, (layer, rect)


def test_cells_take_the_colour_of_their_value_and_unvisited_ones_look_unknown():
    timeline = timeline_of(1)
    exact, learned = board_of(timeline, layer="exact"), board_of(timeline)
    cell = place(exact, TableEntry(exact.mdp.state_named("natural vs 5")))
    assert fill_of(painted(exact), cell) == LIGHT.positive.rgb()
    assert fill_of(painted(learned), cell) == LIGHT.unknown.rgb()


def test_exactly_the_wrong_cells_are_red():
    board = board_of(timeline_of(20_000), layer="error")
    mdp, tables, pixels = board.mdp, board.snapshot.tables, painted(board)
    wrong = {state for state in mdp.state_of[(tables.arrows > 0) & ~board.exact.best] if tables.known[state]}
    red = {
        state for state in range(mdp.state_count) if fill_of(pixels, place(board, TableEntry(state))) == LIGHT.bad.rgb()
    }
    assert red == wrong != set()


@pytest.mark.parametrize("form", PAINTER.forms)
def test_the_update_and_marks_are_ringed_in_their_colours(form):
    timeline = timeline_of(500)
    timeline.drive("hit", "soft 13 vs 6")
    board = replace(board_of(timeline, form=form), marks=(BoardMark(TableEntry(55), "loses 0.1", MarkTone.BAD),))
    explanation, pixels = board.snapshot.explanation, painted(board)
    for entry, colour in (
        (explanation.updated, LIGHT.updated),
        (explanation.sources[0], LIGHT.source),
        (TableEntry(55), LIGHT.bad),
    ):
        assert (within(pixels, place(board, entry), grown=3) == colour.rgb()).sum() > 10


@pytest.mark.parametrize("form", PAINTER.forms)
def test_hidden_answers_leave_no_trace_until_revealed(form):
    def picture(stands_on, **view):
        problem = CompiledWorld(Blackjack(dealer_stands_on=stands_on))
        view = ViewState(form=form, hidden=frozenset({Hideable.EXACT}), **view)
        return painted(Board(problem.subject, problem.mdp, problem.exact, view=view, flash={stands_on: 1.0}))

    assert (picture(17) == picture(21)).all()
    assert (picture(17) != picture(17, revealed=("hard 16 vs 10",))).any()


def test_cards_stay_through_a_hand_and_come_back_on_rewinding():
    timeline, seen = timeline_of(double_down=True), []
    for tick in range(60):
        timeline.advance(RunLimit(ticks=tick), None)
        seen.append(hand_in_play(board_of(timeline)))
    carried_on = [(before, after) for before, after in pairwise(seen) if not before.over]
    assert len(carried_on) > 5
    assert all(after.deal.player[: len(before.deal.player)] == before.deal.player for before, after in carried_on)
    for tick in 41, 3, 58, 0:
        while not timeline.seek(tick, 1):
            pass
        deal = hand_in_play(board_of(timeline)).deal
        assert (deal.player, deal.dealer) == (seen[tick].deal.player, seen[tick].deal.dealer)


def test_the_table_says_how_a_hand_ended():
    timeline = timeline_of()
    timeline.drive("stay", "natural vs 5")
    play = hand_in_play(board_of(timeline))
    assert (hand_captions(play), play.reward) == (("Dealer: no natural", "Player: natural"), 1)


def test_a_hand_that_was_cut_is_over_and_pays_nothing():
    timeline = timeline_of(options={"max_episode_steps": 1})
    timeline.drive("hit", "soft 13 vs 5")
    play = hand_in_play(board_of(timeline))
    assert (play.over, play.reward, len(play.deal.player)) == (True, None, 3)


def test_an_empty_deck_is_said_in_place():
    assert (painted(Board(Blackjack(card_weights=[0] * 10))) == LIGHT.bad.rgb()).any()


def test_a_cramped_board_keeps_its_charts_legible_and_drops_the_table():
    board = board_of(timeline_of())
    roomy, cramped = (BlackjackRenderer(rect, board, board.mdp, LIGHT) for rect in (NARROW, QRectF(0, 0, 460, 215)))
    assert roomy.layout.table is not None
    assert cramped.layout.table is None
    assert cramped.place_of(TableEntry(0)).height() > 11


def test_the_strategy_chart_reddens_just_the_wrong_cells_on_the_error_layer():
    timeline = timeline_of(5000)
    plain, judged = (
        board_of(timeline, form="strategy", layer=layer) for layer in (BoardLayer.VALUES, BoardLayer.ERROR)
    )
    before, after, mdp = painted(plain), painted(judged), plain.mdp
    tables, red = plain.snapshot.tables, LIGHT.bad.rgb()
    for state in np.flatnonzero(mdp.live & tables.known).tolist():
        chosen = [pair for pair in mdp.pairs(state) if tables.policy[pair] > 0]
        if len(chosen) == 1:
            cell = place(judged, TableEntry(state))
            assert fill_of(after, cell) == (fill_of(before, cell) if plain.exact.best[chosen[0]] else red)
    assert (after == red).sum() > 1000
