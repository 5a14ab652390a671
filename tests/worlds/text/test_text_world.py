import time
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlsim
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.frontier import response_shares, true_rewards
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline
from rlsim.worlds.text import TextWorld
from rlsim.worlds.text.bigrams import count_bigrams, tree_sizes
from tests.running import setup

WORDS = st.sampled_from("abcd")


def plain_responses(world):
    """Each prompt and response with its probability and reward, straight from the manual's description."""
    sentences = [[*sentence.split(), "<end>"] for sentence in world.corpus]

    def continued(last, words, probability):
        if len(words) == world.max_words or last == "<end>":
            yield [word for word in words if word != "<end>"], probability
            return
        followers = Counter(each[at + 1] for each in sentences for at in range(len(each) - 1) if each[at] == last)
        for word, count in followers.items():
            yield from continued(word, [*words, word], probability * count / followers.total())

    found = {}
    for prompt, times in Counter(world.prompts).items():
        for words, probability in continued(prompt.split()[-1], [], times / len(world.prompts)):
            reward = sum(world.scores.get(word, 0) for word in set(words))
            found[prompt, " ".join(words)] = probability, reward - world.repeat_penalty * (len(words) - len(set(words)))
    return found


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=4),
    st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=4),
    st.dictionaries(WORDS, st.integers(-3, 3)),
    st.integers(1, 4),
)
def test_the_table_is_the_tree_of_responses(corpus, prompts, scores, max_words):
    world = TextWorld(
        corpus=[*corpus, "d c b a"], prompts=prompts, scores=scores, max_words=max_words, repeat_penalty=0.5
    )
    mdp, expected = world.compile(), plain_responses(world)
    responses = mdp.responses
    keys = [
        (responses.prompts[prompt].removesuffix(" |"), responses.text(at)) for at, prompt in enumerate(responses.prompt)
    ]
    assert sorted(keys) == sorted(expected)
    assert np.column_stack([response_shares(mdp), true_rewards(mdp)]) == pytest.approx(
        np.array([expected[key] for key in keys])
    )
    assert len(set(mdp.states)) == mdp.state_count
    last_words = [prompt.split()[-1] for prompt in set(prompts)]
    assert max(tree_sizes(count_bigrams(world.corpus), last_words, max_words)) == mdp.state_count


def test_states_are_named_by_their_words():
    world = TextWorld(
        corpus=["it was good", "it was very very slow"], prompts=["it was"], scores={"good": 1, "slow": -1}
    )
    solved = rlsim.solve(world)
    assert (solved.policy["it was"], solved.policy["it was good"]) == ("good", "<end>")
    assert solved.values["it was very slow"] == -1
    assert solved.responses["it was good"] == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"corpus": [" "]}, "corpus is empty"),
        ({"corpus": ["the film was <end>"]}, "Leave it out"),
        ({"prompts": []}, "no prompt"),
        ({"prompts": [""]}, "prompt is empty"),
        ({"prompts": ["the flim"]}, "not in the corpus.*'film'"),
        ({"scores": {"very good": 1}}, "not one word"),
        ({"gamma": 0.9}, "always 1"),
        ({"max_words": 0}, "max_words"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        builtin("film-reviews").changed(**keys).compile()


def test_a_huge_tree_is_refused_at_once_with_a_length_that_fits():
    corpus = [f"w{first} w{second}" for first in range(30) for second in range(30)]
    world, began = TextWorld(corpus=corpus, prompts=["w0"], max_words=30), time.process_time()
    with pytest.raises(InputError, match=r"limit is 50,000\. Lower max_words to 3"):
        world.compile()
    assert time.process_time() - began < 0.5
    assert world.changed(max_words=3).faults() == []


def test_a_saved_world_and_its_policy_reopen(tmp_path):
    world = rlsim.load("film-reviews").changed(max_words=3)
    world.save(tmp_path / "world.json")
    result = rlsim.run(tmp_path / "world.json", "soft-value-iteration")
    result.save(tmp_path / "policy.json")
    assert rlsim.evaluate(world, tmp_path / "policy.json").start_value == pytest.approx(result.policy_value)


@pytest.mark.parametrize("name", [each.name for each in fitting_algorithms(CompiledWorld(TextWorld.new()))])
def test_every_algorithm_that_fits_runs(name):
    timeline = Timeline(setup(TextWorld.new(), name))
    timeline.advance(RunLimit(ticks=60))
    snapshot = timeline.snapshot()
    assert snapshot.counts.ticks > 0
    assert response_shares(snapshot.setup.problem.mdp, snapshot.tables.policy).sum() == pytest.approx(1)
