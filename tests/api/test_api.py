import numpy as np
import pytest

import rlsim

STUDENT = {"1": "left", "2": "left", "3": "right", "4": "up"}


def test_every_export_resolves():
    assert all(getattr(rlsim, name).__name__ == name for name in rlsim.__all__)


def test_views_by_name_and_as_arrays():
    world = rlsim.load("football")
    exact = rlsim.solve(world)
    assert exact.q["4"] == pytest.approx({"left": 5.67, "right": 7, "up": 3})
    assert (exact.policy["3"], len(exact.policy), "6" in exact.policy, 3 in exact.values) == ("right", 4, False, True)
    assert np.asarray(exact.values) == pytest.approx([0, 5.103, 5.67, 6.3, 7, 0, 0])
    assert np.isnan(exact.q.array[world.states.index("3"), world.actions.index("up")])
    exact.values.array[:] = 0
    assert rlsim.solve(world).values["4"] == pytest.approx(7)
    with pytest.raises(KeyError, match="terminal"):
        exact.policy["6"]


def test_keywords_change_keys():
    assert rlsim.solve(rlsim.load("toy-grid", step_reward=-2)).values["2,0"] == pytest.approx(-6.149)


def test_a_typed_table_and_typed_experience():
    table, steps = {"q": {"4": {"right": 2}}}, [(1, "3", "right", 0, "4")]
    result = rlsim.run("football", "q-learning", alpha=0.5, table=table, experience=steps)
    assert result.q["3"]["right"] == pytest.approx(0.5 * 0.9 * 2)


def test_the_order_of_a_sweep_and_the_start_states():
    swept = rlsim.run("football", "value-iteration:sweep=in-place", sweeps=1, order=["4", "3", "2", "1"])
    assert swept.values["1"] == pytest.approx(5.103)
    always_right = dict.fromkeys("1234", "right")
    assert rlsim.run("football", "mc-prediction", episodes=3, policy=always_right, starts=["4"]).unvisited == list(
        "123"
    )


def test_evaluate():
    judged = rlsim.evaluate("football", STUDENT)
    assert (judged.optimal, judged.start_value, judged.optimal_start_value) == (
        False,
        pytest.approx(2.7),
        pytest.approx(6.3),
    )
    assert judged.mistakes["4"] == ("up", ["right"], pytest.approx(4))
    assert rlsim.evaluate("football", rlsim.solve("football").policy).optimal
    assert rlsim.evaluate("small-grid", "uniform").values["0,3"] == pytest.approx(-22)


def test_a_comparison_does_not_depend_on_its_threads():
    one, two = (rlsim.compare("football", "q-learning", runs=40, episodes=5, threads=count) for count in (1, 2))
    assert one.to_csv() == two.to_csv()
    assert list(one["q-learning"].x) == [1, 2, 3, 4, 5]


def test_names_stay_text_in_a_notebook():
    name = "<img src=x>"
    world = rlsim.load({"kind": "graph", "name": name, "transitions": [{"from": name, "action": name, "to": name}]})
    for shown in world, rlsim.solve(world), rlsim.solve(world).q, rlsim.evaluate(world, "uniform"):
        assert "<img src=x" not in shown._repr_html_()
        assert "&lt;img src=x&gt;" in shown._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rlsim.run("football", "sarsa", episodes=5, alhpa=1), "Did you mean 'alpha'"),
        (lambda: rlsim.run("football", "sarsa", episodes=-1), "episodes"),
        (lambda: rlsim.solve("football", seed=-1), "seed"),
        (lambda: rlsim.solve("ravine"), "optimize"),
        (lambda: rlsim.evaluate("toy-grid", STUDENT), "no state '1'"),
        (lambda: rlsim.compare("football", "sarsa", episodes=5, alpha=1), "goes in its text"),
        (lambda: rlsim.solve("football").save("policy.doc"), r"\.json or \.csv"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(rlsim.InputError, match=message):
        call()
