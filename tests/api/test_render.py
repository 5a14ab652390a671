import io
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import rlsim
from rlsim.cli.entry import execute
from rlsim.drawing.export.gif import frame_counts

pytestmark = pytest.mark.usefixtures("qapp")

NAME = '<img src="x"> & $x$ \\input{y}'
ODD = {
    "kind": "graph",
    "name": NAME + "\x01",
    "terminal": ["z"],
    "transitions": [{"from": "<b>", "action": "&", "to": "z"}],
}
SCENE = {"world": "football", "options": {"algorithms": ["value-iteration"]}, "view": {"hidden": ["values"]}}


def svg_texts(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def texts(tmp_path):
    """`texts("solve", "football")` gives the words in the SVG that the command writes."""

    def of(*arguments):
        assert execute([*map(str, arguments), "-o", str(tmp_path / "out.svg")]) == 0
        return svg_texts(tmp_path / "out.svg")

    return of


@pytest.fixture
def lesson(tmp_path):
    path = tmp_path / "lesson.json"
    path.write_text(json.dumps({"format": "rlsim-lesson", "version": 1, "scenes": [SCENE, {"world": 3}, SCENE]}))
    return path


def test_a_world_is_drawn_solved_or_blank(texts):
    assert {"0.85", "0.91", "0.96"} <= set(texts("render", "four-by-three"))
    assert not [text for text in texts("render", "four-by-three", "--blank") if "." in text or text == "?"]


def test_a_layer_of_a_run(texts):
    assert "Learned value minus the exact V*" in texts(
        "render", "football", "-a", "value-iteration", "--layer", "error"
    )


def test_a_policy_file_shows_what_it_learned_or_what_it_earns(texts, tmp_path):
    rlsim.run("football", "value-iteration", sweeps=2).save(tmp_path / "swept.json")
    assert "6.30" in (shown := texts("render", tmp_path / "swept.json"))
    assert "5.67" not in shown
    (tmp_path / "own.json").write_text('{"policy": {"1": "right", "2": "right", "3": "right", "4": "up"}}')
    assert "2.70" in texts("render", "football", "--policy", tmp_path / "own.json")


def test_the_other_commands_write_pictures(texts):
    assert "5.67" in texts("solve", "football")
    assert "Learned V" in texts("run", "football", "-a", "q-learning", "--episodes", 50)
    assert {"Q-learning", "episode"} <= set(texts("compare", "football", "-a", "q-learning", "--episodes", 9))
    assert "SGD" in texts("optimize", "x^2+y^2", "-a", "sgd", "--steps", 5)


def test_a_scene_before_and_after_its_reveal(texts, lesson):
    assert "5.67" in texts("render", lesson, "--scene", 1)
    assert "5.67" not in texts("render", lesson, "--scene", 1, "--blank")


def test_a_handout_goes_on_past_a_damaged_scene(lesson, tmp_path):
    shares = []
    rlsim.render(lesson, tmp_path / "handout.pdf", progress=shares.append)
    assert list(dict.fromkeys(shares)) == pytest.approx([0, 1 / 3, 2 / 3])
    assert (tmp_path / "handout.pdf").read_bytes().startswith(b"%PDF")


def test_svg_and_pdf_are_vectors_and_names_stay_text(tmp_path):
    rlsim.load(ODD).save(tmp_path / "odd.svg")
    assert {NAME + " ", "<b>"} <= set(svg_texts(tmp_path / "odd.svg"))
    svg = rlsim.solve("four-by-three").picture(".svg")
    assert (b"<image" in svg, b"<clipPath" in svg, b', sans-serif"' in svg) == (False, True, True)
    assert b"/Subtype /Image" not in rlsim.solve("four-by-three").picture(".pdf")


def test_a_gif_ends_on_the_runs_own_picture(tmp_path):
    result = rlsim.run("football", "value-iteration", sweeps=2)
    rlsim.render(result, tmp_path / "run.gif", width=300)
    with Image.open(tmp_path / "run.gif") as film:
        first = np.array(film.convert("RGB"))
        film.seek(7)
        assert (film.n_frames, film.width, film.info["duration"]) == (8, 300, 2500)
        assert (np.array(film.convert("RGB")) != first).any()
        assert tuple(first[0, 0]) == (255, 255, 255)


@pytest.mark.parametrize(("last", "most"), [(1, 60), (5, 60), (61, 60), (10**12, 300)])
def test_frames_run_from_first_to_last_without_repeats(last, most):
    found = frame_counts(1, last, most)
    assert (found[0], found[-1], len(found)) == (1, last, min(last, most))
    assert found == sorted(set(found))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("toy-grid -o x.jpg", "extension"),
        ("toy-grid -o x.gif", "shows a run"),
        ("toy-grid -o x.png --layer vals", "Did you mean 'values'"),
        ("toy-grid -o x.png --scene 1", "only a lesson"),
        ("toy-grid -o x.png --width 100000", "8,000"),
        ("toy-grid -o x.png --episodes 5", "Give its algorithm"),
        ("lesson.json -o x.png", "from 1 to 3"),
        ("lesson.json -o x.png --scene 2", "Scene 2"),
    ],
)
def test_a_refusal_writes_nothing(arguments, message, lesson, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert execute(["render", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [lesson]


def test_notebooks_get_pictures():
    answers = rlsim.compare("football", "q-learning", runs=2, episodes=3), rlsim.optimize("x^2+y^2", "sgd", steps=3)
    for shown in rlsim.load("toy-grid"), rlsim.solve("toy-grid"), *answers:
        assert Image.open(io.BytesIO(shown._repr_png_())).getpixel((0, 0)) == (255, 255, 255)
        assert '<img src="data:image/png;base64,iVBOR' in shown._repr_html_()


def test_no_display_is_needed(tmp_path):
    bare = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "rlsim", "render", "toy-grid", "--width", "320", "-o", tmp_path / "x.png"]
    subprocess.run(command, env=bare, check=True, capture_output=True)
    with Image.open(tmp_path / "x.png") as image:
        assert image.width == 320
