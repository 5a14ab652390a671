"""The reference answers of continuous worlds, and their pictures."""

import numpy as np
import pytest

import rlsim


@pytest.fixture(scope="module")
def mountain_car():
    return rlsim.solve("mountain-car")


def test_mountain_cars_reference_policy_is_within_a_step_of_the_best(mountain_car):
    assert "reference" in mountain_car.title
    assert mountain_car.start_value == pytest.approx(-97.7, abs=1)
    assert rlsim.rollout("mountain-car", mountain_car, episodes=4000).returns.mean() == pytest.approx(-97.7, abs=1)


def test_its_policy_file_plays_as_it_does(mountain_car, tmp_path):
    mountain_car.save(path := tmp_path / "reference.json")
    played = (rlsim.rollout("mountain-car", each, episodes=20).returns.tolist() for each in (mountain_car, path))
    assert next(played) == next(played)


def test_puddle_worlds_reference_is_what_its_policy_earns_with_the_goal_moved():
    world = rlsim.load("puddle-world", goal=(0.2, 0.3), gamma=0.95)
    result = rlsim.solve(world)
    returns = rlsim.rollout(world, result, episodes=4000).discounted_returns
    estimate = world.problem().reference_answer().start_value
    assert estimate == pytest.approx(returns.mean(), abs=4 * np.sqrt(2 * returns.var() / 4000))
    assert (result.act([0.2, 0.1]), result.value([0.2, 0.3])) == (0, pytest.approx(-1, abs=0.01))


def test_a_goal_out_of_reach_is_said():
    assert "out of reach" in rlsim.load("mountain-car", force=0).problem().reference_answer(51).description


@pytest.mark.parametrize(("name", "start", "spread"), [("mountain-car", 0.2, 0.1), ("cart-pole", -1, 0.05)])
def test_the_start_can_be_moved(name, start, spread):
    simulator = rlsim.load(name, start=start).problem().simulator
    starts = np.array([simulator.draw_start(np.random.default_rng(seed))[0] for seed in range(200)])
    assert (starts.min(), starts.max()) == pytest.approx((start - spread, start + spread), abs=0.01)


@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [("cart-pole", {"start": 3}, "beyond"), ("puddle-world", {"goal": (0.5, 0.5), "goal_size": 1}, "nowhere to start")],
)
def test_a_world_with_nowhere_to_start_is_refused(name, keys, cause):
    with pytest.raises(rlsim.InputError, match=cause):
        rlsim.run(rlsim.load(name, **keys), "semi-gradient-sarsa", steps=1)


@pytest.mark.parametrize("name", ["mountain-car", "cart-pole", "puddle-world"])
def test_every_form_is_rendered(name, tmp_path):
    result, path = rlsim.run(name, "semi-gradient-sarsa", steps=300), tmp_path / "a.svg"
    for form, words in {"world": "Learned V", "maps": "tied", "surface": "Learned", "features": "8 of"}.items():
        rlsim.render(result, path, form=form)
        assert words in path.read_text(encoding="utf-8")
    result.save(saved := tmp_path / "policy.json")
    rlsim.render(saved, path)
    assert "Learned V" in path.read_text(encoding="utf-8")
    rlsim.render(name, path, blank=True)
    assert "Reference" not in path.read_text(encoding="utf-8")
