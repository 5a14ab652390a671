import csv
import json

import pytest

from rlsim.api.optimize import optimize
from rlsim.api.world import load
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.world_file import write_world


def test_paths_are_saved_by_the_text_that_chose_them(tmp_path):
    optimize("x^2 + 10*y^2", ["sgd:lr=0.25,batch=0", "adam"], start=(-2, 0), steps=2).save(tmp_path / "paths.csv")
    header, *rows = csv.reader((tmp_path / "paths.csv").read_text().splitlines())
    assert header == ["algorithm", "step", "x", "y", "loss"]
    assert [row[0] for row in rows] == ["sgd:lr=0.25,batch=0"] * 3 + ["adam"] * 3
    assert [[float(cell) for cell in row[1:]] for row in rows[:3]] == [[0, -2, 0, 4], [1, -1, 0, 1], [2, -0.5, 0, 0.25]]


def test_divergence_is_said_and_the_json_stays_strict():
    paths = optimize("exp(x^2)", "sgd:lr=10", steps=100)
    assert paths.notes == ["sgd:lr=10 diverged at step 1."]
    assert json.loads(paths.to_json())["paths"]["sgd:lr=10"]["x"] == [1]


def test_a_landscape_runs_its_own_race_by_name_or_from_a_file(tmp_path):
    write_world(tmp_path / "mine.json", builtin("pretraining-helps"))
    paths = optimize("pretraining-helps", seed=3)
    assert list(paths) == ["sgd:lr=0.03,batch=4", "sgd:lr=0.03,batch=4 (pre-trained)"]
    assert optimize(str(tmp_path / "mine.json"), seed=3).to_csv() == paths.to_csv()
    assert optimize(load("pretraining-helps"), seed=3).to_csv() == paths.to_csv()


def test_keywords_change_keys():
    assert optimize("x^2", "sgd:lr=0.25", stop_on="loss", threshold=0.1)["sgd:lr=0.25"].steps == 2


def test_a_table_of_points_is_a_regression(tmp_path):
    (tmp_path / "line.csv").write_text("x;y\n0;1\n1;3,5\n2;6\n")
    (tmp_path / "classes.csv").write_text("input,label\n0,0\n1,1\n")
    path = optimize(tmp_path / "line.csv", "sgd:lr=0.2")["sgd:lr=0.2"]
    assert (path.x[-1], path.y[-1]) == pytest.approx((2.5, 1))
    assert optimize(tmp_path / "classes.csv", "sgd").landscape.data.model == "logistic"


def test_a_bad_table_names_its_line(tmp_path):
    (tmp_path / "bad.csv").write_text("x,y\n0,1\n1,many\n")
    with pytest.raises(InputError, match=r"bad\.csv.*line 3"):
        optimize(tmp_path / "bad.csv")


@pytest.mark.parametrize(
    ("landscape", "keywords", "message"),
    [
        ("rosenbrok", {}, "Did you mean 'rosenbrock'"),
        ("x^2 + z", {}, "formula: position 7"),
        ("toy-grid", {}, "need a landscape, not a grid"),
        ("log(x)", {"start": (-1, 0)}, r"start: the loss is undefined at \(-1, 0\)"),
        ("ravine", {"start": (1, 2, 3)}, "start"),
        ("ravine", {"steps": -1}, "steps"),
        ("ravine", {"algorithms": "q-learning"}, "not an optimizer"),
    ],
)
def test_refusals(landscape, keywords, message):
    with pytest.raises(InputError, match=message):
        optimize(landscape, **keywords)
