import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import policy_from_names
from rlsim.worlds.graph import Graph, transitions


def row(source, action, target, **more):
    return {"from": source, "action": action, "to": target, **more}


def graph(*rows, **keys):
    return Graph.checked({"transitions": rows, "terminal": ["end"], **keys})


def by_name(mdp, values, names):
    return [values[mdp.state_named(str(name))] for name in names]


def best_actions(mdp, exact, name):
    return [mdp.action_name(pair) for pair in mdp.pairs(mdp.state_named(name)) if exact.best[pair]]


def test_football():
    football = builtin("football")
    mdp = football.compile()
    cautious = evaluate(mdp, policy_from_names(mdp, {"1": "left", "2": "left", "3": "right", "4": "up"}))
    assert by_name(mdp, cautious.values, "1234") == pytest.approx([-2, -1.8, 2.7, 3])
    assert by_name(mdp, solve(mdp).values, "1234") == pytest.approx([5.103, 5.67, 6.3, 7])
    assert solve(mdp).start_value == pytest.approx(6.3)
    assert "reconstructed" in football.name


@pytest.mark.parametrize("gamma", [0.05, 0.5, 1])
def test_always_right_is_optimal_in_football_at_every_discount(gamma):
    mdp = builtin("football").changed(gamma=gamma).compile()
    assert evaluate(mdp, policy_from_names(mdp, dict.fromkeys("1234", "right"))).values == pytest.approx(
        solve(mdp).values
    )


def test_random_walk():
    mdp = builtin("random-walk").compile()
    assert by_name(mdp, solve(mdp).values, "ABCDE") == pytest.approx(np.arange(1, 6) / 6)
    assert solve(mdp).start_value == pytest.approx(0.5)


def test_gambler():
    mdp = builtin("gambler").compile()
    exact = solve(mdp)
    assert by_name(mdp, exact.values, [25, 50, 75]) == pytest.approx([0.16, 0.4, 0.64])
    assert by_name(mdp, exact.values, [1]) == pytest.approx([0.00206562], abs=1e-8)
    assert (mdp.per_state(np.add, exact.best) > 1).sum() == 72
    assert best_actions(mdp, exact, "64") == ["11", "14", "36"]


def test_maximization_bias():
    mdp = builtin("maximization-bias").compile()
    exact, gambles = solve(mdp), mdp.pairs(mdp.state_named("B"))
    assert by_name(mdp, exact.values, "AB") == pytest.approx([0, -0.1])
    assert best_actions(mdp, exact, "A") == ["right"]
    assert [mdp.table.spread[mdp.outcomes(pair)].tolist() for pair in gambles] == [[1]] * 10


@pytest.mark.parametrize("probabilities", [[0.7, 0.2, 0.1], [0.333333] * 3])
def test_probabilities_that_nearly_sum_to_one_are_made_to(probabilities):
    table = graph(*(row("A", "go", "end", p=p) for p in probabilities)).compile().table
    assert table.probability == pytest.approx(probabilities, abs=1e-6)
    assert table.probability.sum() == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(("probabilities", "problem"), [([0.45, 0.9, 0.45], "sum to 1.8"), ([1.2, -0.2], "negative")])
def test_other_probabilities_are_refused_by_state_and_action(probabilities, problem):
    world = graph(row("A", "fine", "end"), *(row("A", "go", "end", p=p) for p in probabilities))
    assert [(fault.state, fault.action) for fault in world.faults()] == [("A", "go")]
    with pytest.raises(InputError, match=f"state 'A', action 'go'.*{problem}"):
        world.compile()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"transitions": [row("A", "go", "ned")]}, "state 'A', action 'go' leads to 'ned', which has no actions"),
        ({"states": ["A", "A"]}, "state 'A' is listed 2 times"),
        ({"states": ["lonely"]}, "state 'lonely' has no actions and is not terminal"),
        ({"transitions": [row("A", "go", "end"), row("end", "on", "A")]}, "'end' is terminal, but has the action 'on'"),
        ({"start": "nd"}, "no state 'nd'. Did you mean 'end'"),
        ({"start": "end"}, "start: state 'end' is terminal"),
        ({"start": {"A": 0.5}}, "start: the probabilities sum to 0.5"),
        ({"transitions": []}, "no state to act in"),
    ],
)
def test_a_graph_with_a_fault_is_held_and_saved_but_not_compiled(keys, message):
    world = graph(row("A", "go", "end"), **keys)
    assert Graph.model_validate_json(world.model_dump_json()) == world
    with pytest.raises(InputError, match=message):
        world.compile()


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (row("B", "go", "end", rewrad=1), "row 2, state 'B', action 'go': unknown key 'rewrad'. Did you mean 'reward'"),
        (row("B", "go", "end", p="half"), "row 2, state 'B', action 'go': p: should be a number"),
        (row("B", "go", "end", reward=float("nan")), "state 'B', action 'go': reward.*finite"),
        ({"from": "B", "action": "go"}, "state 'B', action 'go': to: this key is missing"),
        ("B go end", "should be a list of rows"),
    ],
)
def test_a_malformed_row_is_named(bad, message):
    with pytest.raises(InputError, match=message):
        graph(row("A", "go", "B"), bad)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(transitions, "MAX_TRANSITIONS", 2)
    with pytest.raises(InputError, match="there are 3, and a graph can have at most 2"):
        graph(*[row("A", "go", "end")] * 3)


def test_a_transition_can_end_the_episode_in_a_state_that_is_not_terminal():
    looping = graph(row("A", "go", "A", reward=1))
    ending = graph(row("A", "go", "A", reward=1, ends=True))
    assert solve(looping.compile()).start_value == pytest.approx(10)
    assert solve(ending.compile()).start_value == pytest.approx(1)


@pytest.mark.parametrize(
    ("start", "probabilities"), [(None, [0.5, 0.5, 0]), (2, [0, 1, 0]), ({"1": 0.25, "2": 0.75}, [0.25, 0.75, 0])]
)
def test_starts(start, probabilities):
    assert graph(row(1, "go", 2), row(2, "go", "end"), start=start).compile().start.tolist() == probabilities


@given(st.data())
def test_every_row_reaches_the_table_in_whatever_order_it_is_written(data):
    targets, rewards = st.sampled_from(["A", "B", "C", "end"]), st.integers(-5, 5)
    rows = [
        row(state, action, data.draw(targets), p=p, reward=data.draw(rewards))
        for state in "ABC"
        for action in data.draw(st.lists(st.sampled_from("xyz"), min_size=1, unique=True))
        for p in data.draw(st.sampled_from([[1], [0.25, 0.75], [0.5, 0, 0.5]]))
    ]
    rows = data.draw(st.permutations(rows))
    mdp = graph(*rows, states=data.draw(st.permutations("ABC"))).compile()
    table = mdp.table
    compiled = {
        mdp.detail[outcome]: row(
            mdp.states[mdp.state_of[pair]],
            mdp.action_name(pair),
            mdp.states[table.next_state[outcome]],
            p=table.probability[outcome],
            reward=table.reward[outcome],
        )
        for pair in range(mdp.pair_count)
        for outcome in mdp.outcomes(pair)
    }
    assert compiled == {index: each for index, each in enumerate(rows) if each["p"]}
    assert table.ends.tolist() == [mdp.states[state] == "end" for state in table.next_state]
