"""What a board may show, tried on grids."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.visibility import visible_data
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.view_state import BoardLayer


def test_before_any_step_the_exact_answer_is_shown_and_called_so(board_of):
    board = board_of("toy-grid", "q-learning")
    assert visible_data(board).title == "Exact answer V*"
    assert visible_data(board).values[:3] == pytest.approx([0.62, 0.8, 1])
    assert visible_data(board).arrows[board.mdp.pairs(board.mdp.state_named("2,0"))].tolist() == [1, 1, 0, 0]


def test_what_was_never_updated_is_unknown_and_has_no_arrow(board_of):
    board = board_of("toy-grid", "q-learning", 1)
    seen, move = visible_data(board), board.snapshot.moves[0]
    assert np.flatnonzero(~np.isnan(seen.q)).tolist() == [move.pair]
    assert np.flatnonzero(~np.isnan(seen.values) & board.mdp.live).tolist() == [move.state]
    assert set(board.mdp.state_of[seen.arrows > 0]) == {move.state}


@pytest.mark.parametrize("layer", [BoardLayer.VALUES, BoardLayer.Q, BoardLayer.EXACT, BoardLayer.ERROR])
def test_hidden_values_and_arrows_show_only_where_revealed(board_of, layer):
    board = board_of("toy-grid", "q-learning", 500, layer=layer, hidden=["values", "arrows"], revealed=["0,2", "9,9"])
    seen = visible_data(board)
    assert np.flatnonzero(~np.isnan(seen.values)).tolist() == [2]
    assert set(board.mdp.state_of[~np.isnan(seen.q) | (seen.arrows > 0)]) == {2}


@pytest.mark.parametrize("secret", ["exact", "model", "means"])
@pytest.mark.parametrize(("layer", "ticks"), [("values", 0), ("exact", 50), ("error", 50)])
def test_the_exact_answer_hides_with_all_that_it_gives_away(board_of, secret, layer, ticks):
    seen = visible_data(board_of("cliff-walking", "q-learning", ticks, layer=layer, hidden=[secret]))
    assert np.isnan(seen.values).all()
    assert seen.scale == ColourScale()
    assert seen.losses is None or not seen.losses.any()
    assert layer == "error" or not seen.arrows.any()


@pytest.mark.parametrize("algorithm", ["q-learning", "td-prediction", "value-iteration:sweep=in-place"])
def test_predicting_shows_the_table_as_it_was(board_of, algorithm):
    boards, changes = [board_of("four-by-three", algorithm, ticks) for ticks in range(40, 60)], 0
    for before, after in pairwise(boards):
        earlier, held = visible_data(before), visible_data(replace(after, predicting=True))
        known = ~np.isnan(earlier.values)
        changes += (visible_data(after).values != earlier.values)[known].any()
        assert held.values[known] == pytest.approx(earlier.values[known])
        if held.pending.pair is not None:
            assert held.q[held.pending.pair] == np.nan_to_num(earlier.q[held.pending.pair])
    assert changes > 0


def test_a_wrong_arrow_costs_the_gap_to_the_best_action(board_of):
    board = board_of("toy-grid", "q-learning", 2000, layer="error")
    mdp, tables = board.mdp, board.snapshot.tables
    arrows, wrong = board.exact.best.astype(float), mdp.pair_named(mdp.state_named("1,2"), "right")
    arrows[wrong] = 1
    seen = visible_data(replace(board, snapshot=replace(board.snapshot, tables=replace(tables, arrows=arrows))))
    assert np.flatnonzero(seen.losses).tolist() == [wrong]
    assert seen.losses[wrong] == pytest.approx(0.8 + 1)
    assert seen.values[0] == pytest.approx(tables.values[0] - 0.62)


def test_prediction_is_measured_against_its_own_policy(board_of):
    seen = visible_data(board_of("small-grid", "td-prediction", 10, layer="exact"))
    assert (seen.title, seen.values[1], seen.arrows[0]) == ("Exact answer Vπ", pytest.approx(-14), 0.25)


def test_only_painted_states_have_arrows(board_of):
    seen = visible_data(board_of(builtin("toy-grid").changed(policy={"0,0": "down"}), layer="policy"))
    assert np.flatnonzero(seen.arrows).tolist() == [2]


def test_the_cliff_does_not_wash_out_the_other_actions(board_of):
    assert visible_data(board_of("cliff-walking", layer="q")).scale == ColourScale(15, clipped=True)


@pytest.mark.parametrize(
    ("scale", "value", "text"),
    [
        (ColourScale(1), -0.004, "0.00"),
        (ColourScale(15), -13, "−13.0"),
        (ColourScale(100), -np.inf, "−∞"),
        (ColourScale(1), np.nan, "?"),
        (ColourScale(0.05), 0.01234, "0.0123"),
        (ColourScale(1e6, counts=True), 999_999, "1M"),
        (ColourScale(1e6, counts=True), 12_345, "12.3k"),
    ],
)
def test_numbers_are_written_to_suit_their_scale(scale, value, text):
    assert scale.text(value) == text
