"""The manual's page of the book's figures has a command for each scene, which asks for what the scene does."""

import re
import shlex
from pathlib import Path

import pytest

from rlsim.algorithms.catalogue import choose
from rlsim.cli.entry import execute
from rlsim.files.formats.lesson_file import open_lesson
from rlsim.runs.compare import parallel
from rlsim.runs.compare.variants import competitor_setups

PAGE = (Path(__file__).parents[2] / "docs/textbook.md").read_text("utf-8").replace("\\\n", " ")
ENTRIES = re.findall(r"^# (.*) \(scene (\d+)\)\n((?:[#r].*\n)+)", PAGE, re.MULTILINE)
SCENES = open_lesson("sutton-and-barto").scenes
EXPERIMENTS = (
    "2.1 2.2 2.3 2.4 2.5 2.6 3.2 3.5 4.1 4.2 4.3 5.1 5.2 5.3 5.4 e6.2 6.2 e6.5 e6.6 6.3 6.5 7.2 8.2 8.4 8.5 e8.4 "
    "9.1 9.2 9.5 9.10 10.1 10.2 10.3 10.4 10.5 11.2 11.5 11.6 12.3 12.6 12.8 12.10 12.11 e13.1 13.1 13.2"
)


def test_the_lesson_and_the_page_have_every_experiment_in_the_book_s_order():
    names = [scene.title.partition(":")[0].replace("Figure ", "").replace("Example ", "e") for scene in SCENES]
    assert " ".join(names) == EXPERIMENTS
    assert [(title, int(place)) for title, place, _ in ENTRIES] == [(s.title, n) for n, s in enumerate(SCENES, 1)]
    for name, scene in zip(names, SCENES, strict=True):
        assert scene.chapter.partition(".")[0] == name.lstrip("e").partition(".")[0]
        assert scene.sliders


def test_each_command_asks_for_its_scene_s_comparison(monkeypatch, tmp_path):
    def runs(setup, asked):
        return [[each.options for each in group] for group in competitor_setups(setup, asked)]

    def stop(setup, asked, threads):
        requests.append((setup, asked))
        raise SystemExit

    monkeypatch.setattr(parallel, "compare", stop)
    monkeypatch.chdir(tmp_path)
    for scene, (_, place, lines) in zip(SCENES, ENTRIES, strict=True):
        requests = []
        for command in re.findall(r"^rlsim (compare .*)", lines, re.MULTILINE):
            with pytest.raises(SystemExit):
                execute(shlex.split(command))
        if not requests:
            assert f"render sutton-and-barto --scene {place} " in lines
            continue
        wanted = [reveal.compare.comparison for reveal in scene.reveals if reveal.compare]
        for (setup, asked), own in zip(requests, wanted, strict=True):
            assert asked.changed(algorithms=own.algorithms, by_ratio=own.by_ratio) == own
            expected = runs(setup.changed(**dict(scene.options)), own)
            assert same_choices(runs(setup, asked)) == same_choices(expected), scene.title


def same_choices(groups):
    """Each run's options, with its algorithm's parameters in place of their text."""
    return [
        (dict(choose(choose(options.algorithms[0]).full_text).parameters), options.changed(algorithms=["sarsa"]))
        for group in groups
        for options in group
    ]
