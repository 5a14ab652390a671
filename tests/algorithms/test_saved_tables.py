"""The frozen lesson was saved in format 1, with a scene for each algorithm that keeps tables, run for 40 ticks."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.progress import RunLimit
from rlsim.files.formats.lesson_file import lesson_from_data
from rlsim.numerics.nested_arrays import named_arrays
from rlsim.runs.start import batch_class, start_run
from rlsim.runs.tabular.run_batch import LogSizes
from rlsim.runs.timeline.timeline import Timeline
from tests.running import setup

FROZEN = gzip.decompress(Path(__file__).with_name("every-algorithm-v1.json.gz").read_bytes())
SCENES = {scene["title"]: scene for scene in json.loads(FROZEN)["scenes"]}


def _without_model(tables):
    """Format 1 did not save Dyna's model."""
    return {key: table for key, table in tables.items() if not key.startswith("model-")}


def opened(name):
    [scene] = lesson_from_data(json.loads(FROZEN) | {"scenes": [SCENES[name]]}).scenes
    return scene.run, setup(scene.world, *scene.options.algorithms, max_episode_steps=10)


@pytest.mark.parametrize("name", SCENES)
def test_every_table_of_a_format_1_lesson_is_restored(name):
    saved, run_setup = opened(name)
    run = start_run(run_setup)
    run.resume(saved)
    restored = _without_model(run.saved().tables)
    assert len(restored) == len(SCENES[name]["run"]["tables"])
    assert restored.keys() == saved.tables.keys()
    # Resuming draws a start state, and a network's Q is computed afresh.
    redone = {"world-random", "q"} if name == "dqn" else {"world-random"}
    assert all(restored[key] == saved.tables[key] for key in restored.keys() - redone)


@pytest.mark.parametrize("name", [name for name in SCENES if ALGORITHMS[name].exactly_repeatable])
def test_the_same_run_today_saves_the_same_numbers_under_the_migrated_names(name):
    saved, run_setup = opened(name)
    timeline = Timeline(run_setup)
    timeline.advance(RunLimit(ticks=40))
    for key, table in _without_model(timeline.saved().tables).items():
        assert np.allclose(np.array(table, float), np.array(saved.tables[key], float), 1e-12, 0, equal_nan=True), key


@pytest.mark.parametrize("name", [name for name, each in ALGORITHMS.items() if each.from_experience])
def test_no_two_arrays_of_a_learner_share_a_name(name):
    chosen = setup("ten-armed-testbed", name)
    batch = batch_class(chosen)(chosen, np.arange(1), LogSizes())
    assert len(batch.allocator.stores(batch.run_state)) == len(list(named_arrays(batch.run_state)))
