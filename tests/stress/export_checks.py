"""Each export, read back from its file and held against the board on screen."""

import csv
import gzip
import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage

from rlsim.assignments.key_file import read_key
from rlsim.drawing.export.figure import board_figure, figure_image
from rlsim.drawing.visibility import visible_data
from rlsim.drawing.web.pictures import PictureStore
from rlsim.files.formats.function_policy_file import function_from_data
from rlsim.files.formats.world_file import subject_from_data
from rlsim.mdp.policies import policy_from_names
from rlsim.runs.metrics import progress_text
from rlsim.runs.view_state import BoardLayer, Hideable

_VALUE_LAYERS = BoardLayer.VALUES, BoardLayer.Q, BoardLayer.EXACT, BoardLayer.POLICY


def check_policy_file(path, board):
    data = json.loads(path.read_bytes())
    if "world" in data:
        _check_same_world(data["world"], board.subject)
    if board.mdp is None:
        _check_function(data, board)
        return
    mdp, seen = board.mdp, visible_data(board)
    assert Hideable.VALUES not in board.view.hidden or not data.keys() & {"values", "q", "weights"}
    if seen.layer in _VALUE_LAYERS:
        has_arrow = mdp.per_state(np.add, seen.arrows)[mdp.state_of] > 0
        assert not (has_arrow & (seen.arrows == 0) & (policy_from_names(mdp, data["policy"]) > 0)).any()
    if seen.layer in _VALUE_LAYERS and "values" in data:
        _check_numbers([data["values"][state] for state in mdp.states], np.where(mdp.live, seen.values, np.nan))


def check_value_table(path, board):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    mdp, seen = board.mdp, visible_data(board)
    states = np.repeat(np.arange(mdp.state_count), np.maximum(mdp.action_counts, 1))
    assert [row["state"].removeprefix("'") for row in rows] == [mdp.states[state] for state in states.tolist()]
    values = [float(row["value"] or "nan") for row in rows]
    np.testing.assert_array_equal(values, seen.values[states])


def check_picture(path, board):
    saved, drawn = QImage(str(path)), figure_image(board_figure(_at_rest(board, still=not board.predicting)))
    assert saved.convertToFormat(drawn.format()) == drawn


def check_web_page(path, board):
    """The page opens at the moment on screen, with the same words and numbers in its picture."""
    packed = re.search(r'class="scene">([^<]*)<', path.read_text("utf-8"))[1]
    scene = json.loads(gzip.decompress(b64decode(packed)))
    stage = scene["stages"][0]
    frame = stage["frames"][stage["at"]]
    if board.snapshot and board.snapshot.counts.ticks:
        assert frame["progress"] == progress_text(board.snapshot)
    store = PictureStore()
    [own] = store.add_boards([replace(_at_rest(board), selected=board.selected)])
    saved, shown = _words(scene, frame["tabs"][stage["tab"]][0][1]), _words(store.data(), own)
    assert saved == shown, f"the page has {saved}, and the screen has {shown}"


def check_homework(key_path, board):
    _check_same_world(read_key(key_path).world, board.subject)


def _at_rest(board, still=False):
    return replace(board, selected=None, motion=1.0, flash={}, still=still)


def _words(pictures, number):
    svg = "".join(pictures["shapes"][shape] for shape in pictures["pictures"][number])
    return sorted(re.findall(r"<text [^>]*>([^<]*)<", svg))


def _check_same_world(data, subject):
    """Apart from the keys that are only notes on it."""
    notes = {"name", "topic", "opens_with", "policy", "judgements", "racers"}
    saved, shown = (each.model_dump(exclude=notes) for each in (subject_from_data(data), subject.as_saved()))
    assert saved == shown


def _check_numbers(saved, shown):
    """Where the screen shows a number."""
    saved, known = np.array([np.nan if each is None else float(each) for each in saved]), ~np.isnan(shown)
    np.testing.assert_allclose(saved[known], shown[known], rtol=1e-9, atol=1e-9)


def _check_function(data, board):
    if re.search(r"\bnull\b", json.dumps([data.get(key, "") for key in ("weights", "network", "critic")])):
        return  # the run has diverged
    simulator, shown = board.snapshot.setup.problem.simulator, board.snapshot.function
    points = np.linspace(simulator.low, simulator.high, 20)
    np.testing.assert_allclose(function_from_data(data).values(points), shown.values(points), rtol=1e-4, atol=1e-4)
