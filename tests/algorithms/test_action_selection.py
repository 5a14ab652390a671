"""Picking actions, and drawing by chances."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.core.progress import RunLimit
from rlsim.mdp.sampling import sample_index
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import StreamPurpose, random_streams
from rlsim.runs.tabular.run_batch import LogSizes, RunBatch
from tests.running import setup


def shares(compiled, numbers, draws=40_000):
    """How often each of the numbers is picked. They stand in a longer array, between two that must be left alone."""
    picked = np.empty(draws, int)
    compiled(np.array([9.0, *numbers, 9.0]), random_streams(0, StreamPurpose.AGENT)[0], picked)
    return {place - 1: count / draws for place, count in Counter(picked.tolist()).items()}


@kernel
def pick_best(values, random, picked):
    for each in range(len(picked)):
        picked[each] = argmax(values, 1, len(values) - 1, random)


@kernel
def pick_by_chance(probabilities, random, picked):
    for each in range(len(picked)):
        picked[each] = sample_index(probabilities, 1, len(probabilities) - 1, random)


@given(st.lists(st.sampled_from([-np.inf, -1.0, 0.0, 2.5]), min_size=1, max_size=20))
def test_the_best_values_are_picked_equally_often(values):
    best = [place for place, value in enumerate(values) if value == max(values)]
    assert shares(pick_best, values) == pytest.approx(dict.fromkeys(best, 1 / len(best)), abs=0.012)


def test_what_has_no_chance_is_never_drawn_even_if_the_chances_fall_short_of_one():
    assert shares(pick_by_chance, [0, 0.2, 0, 0.7, 0, 0]) == pytest.approx({1: 0.2, 3: 0.8}, abs=0.012)


def test_no_result_depends_on_which_action_is_tried_first():
    def learned(meddling):
        batch = RunBatch(setup("frozen-lake", "q-learning"), np.arange(3), LogSizes())
        guesses, random = batch.run_state.agent.last_greedy, np.random.default_rng(0)
        for steps in range(0, 20_000, 50):
            batch.advance(RunLimit(steps=steps), LoopOptions())
            if meddling:
                guesses[:] = random.integers(4, size=guesses.shape)
        return batch.run_state.agent.q

    assert learned(meddling=False).any()
    assert np.array_equal(learned(meddling=True), learned(meddling=False))
