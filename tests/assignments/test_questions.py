"""Each question, answered from nothing but what its sheet prints: by rlsim's own algorithms, or by plain loops."""

import re

import numpy as np
import pytest

import rlsim
from rlsim.assignments.assignment import QUESTION_NAMES
from rlsim.files.formats.builtin_worlds import builtin
from tests.assignments.sheets import answers, variants

WORLDS = [builtin("four-by-three").changed(gamma=0.9), builtin("football"), builtin("blackjack")]
each_world = pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.kind)


def number(text):
    return float(text.replace("−", "-"))


def printed_steps(question):
    rows = question.givens[-1].rows
    return [(episode, s, a, number(r), to.removesuffix(" (the end)")) for _, episode, s, a, r, to, *_ in rows]


def run(world, algorithm, question, **options):
    return rlsim.run(world, algorithm, experience=printed_steps(question), **options)


@each_world
@pytest.mark.parametrize(("learner", "other"), [("q-learning", "sarsa"), ("sarsa", "q-learning")])
def test_q_is_that_of_the_learner_and_its_mistake_that_of_the_other(world, learner, other):
    (sheet,) = variants(world, questions="q", learner=learner)
    question = sheet.questions["q"]
    start = question.givens[0]
    q = {s: {a: number(v) for a, v in zip(start.columns[1:], row, strict=True) if v} for s, *row in start.rows}
    for algorithm, mistake in (learner, None), (other, "target in place"):
        learned = run(world, f"{algorithm}:alpha=0.5", question, table={"q": q}).q
        expected = answers(sheet, "q", mistake)
        assert expected == pytest.approx({(s, a): learned[s][a] for s, a in expected})


@each_world
def test_td_is_that_of_td_prediction(world):
    (sheet,) = variants(world, questions="td", alpha=0.25)
    question, expected = sheet.questions["td"], answers(sheet, "td")
    start = {state: number(value) for state, value in question.givens[0].rows}
    learned = run(world, "td-prediction:alpha=0.25", question, table={"values": start}).values
    assert expected == pytest.approx({state: learned[state] for state in expected})


@each_world
@pytest.mark.parametrize(("visits", "mistake"), [("first", None), ("every", "every visit")])
def test_monte_carlo_is_that_of_mc_prediction(world, visits, mistake):
    (sheet,) = variants(world, questions="mc")
    learned = run(world, f"mc-prediction:visits={visits}", sheet.questions["mc"]).values
    expected = answers(sheet, "mc", mistake)
    assert expected == pytest.approx({state: learned[state] for state in expected})


def test_drawn_episodes_tell_the_usual_mistakes_from_the_right_answer():
    for sheet in variants(WORLDS[0], questions="mc,q,return", variants=4):
        for question, mistake in ("mc", "every visit"), ("mc", "discount"), ("q", "Sarsa"), ("return", "discount"):
            assert answers(sheet, question, mistake) != pytest.approx(answers(sheet, question), abs=0.01)


def test_returns_are_discounted_even_where_the_world_is_not():
    (sheet,) = variants("cliff-walking", questions="return")
    rewards = [number(row[-1]) for row in sheet.questions["return"].givens[0].rows]
    assert "γ\u00a0=\u00a00.9" in sheet.questions["return"].text
    assert answers(sheet, "return") == pytest.approx(
        {f"G{t}": sum(0.9**k * reward for k, reward in enumerate(rewards[t:])) for t in range(3)}
    )


@pytest.mark.parametrize("world", WORLDS[:2], ids=lambda world: world.kind)
@pytest.mark.parametrize("seed", range(3))
def test_a_step_of_policy_iteration_follows_from_the_table_on_the_sheet(world, seed):
    (sheet,) = variants(world, questions="policy-iteration", seed=seed)
    mdp, rows = sheet.problem.mdp, sheet.questions["policy-iteration"].givens[0].rows
    values = {state: 0.0 if value == "?" else number(value) for state, _, value in rows}

    def q(state, action):
        table, outcomes = mdp.table, mdp.outcomes(mdp.pair_named(mdp.state_named(state), action))
        following = [0 if table.ends[each] else values[mdp.states[table.next_state[each]]] for each in outcomes]
        return table.probability[outcomes] @ (table.reward[outcomes] + mdp.gamma * np.array(following))

    for _ in range(300):
        values |= {state: q(state, action) for state, action, value in rows if value == "?"}
    changed = 0
    for (part, state), answer in answers(sheet, "policy-iteration").items():
        if part == "values":
            assert answer == pytest.approx(values[state], abs=0.005)
        else:
            sums = {action: q(state, action) for action in mdp.actions_of(mdp.state_named(state))}
            assert set(answer) == {action for action in sums if sums[action] > max(sums.values()) - 0.01}
            changed += next(action for name, action, _ in rows if name == state) not in answer
    assert changed


def test_momentum_on_a_landscape_by_hand():
    bowl = builtin("ravine").changed(formula="x^2 + 2*y^2", start=(1, -2))
    (sheet,) = variants(bowl, optimizer="momentum:lr=0.1,beta=0.5", optimizer_steps=2)
    assert answers(sheet, "optimizer") == pytest.approx({"x1": 0.8, "y1": -1.2, "x2": 0.54, "y2": -0.32})
    assert answers(sheet, "optimizer", "SGD")["x2"] == pytest.approx(0.64)
    (sheet,) = variants(bowl, optimizer="adam:lr=0.1", optimizer_steps=1)
    assert answers(sheet, "optimizer") == pytest.approx({"x1": 0.9, "y1": -1.9})
    assert answers(sheet, "optimizer", "bias")["x1"] == pytest.approx(1 - 0.1 * 0.1 / 0.001**0.5)


@each_world
def test_the_linear_update_is_that_of_plain_loops_and_of_semi_gradient_td(world):
    (sheet,) = variants(world, questions="linear")
    question = sheet.questions["linear"]
    features = {state: np.array(list(map(number, row))) for state, *row in question.givens[0].rows}
    weights = np.array(list(map(number, re.search(r"start at (.*?)\. ", question.text)[1].split(", "))))
    mdp = sheet.problem.mdp
    every = {name: list(features.get(name, np.zeros(3))) for name in np.array(list(mdp.states))[mdp.live].tolist()}
    learner = f"semi-gradient-td:features=world,alpha=0.5,weights={' '.join(map(str, weights))}"
    learned = run(world.changed(features=every), learner, question).values
    for state, x in features.items():
        assert x @ list(answers(sheet, "linear").values()) == pytest.approx(learned[state])
    for _, state, _, reward, reached in printed_steps(question):
        next_value = weights @ features[reached] if reached in features else 0
        weights = weights + 0.5 * (reward + world.gamma * next_value - weights @ features[state]) * features[state]
    assert list(answers(sheet, "linear").values()) == pytest.approx(weights)


def test_the_questions_come_in_the_order_given_and_blackjack_has_its_own():
    assert tuple(variants("football", questions=QUESTION_NAMES[::-1])[0].questions) == QUESTION_NAMES[::-1]
    assert list(variants("blackjack")[0].questions) == ["mc", "q"]
    assert list(variants("blackjack", sweeps=1)[0].questions) == ["values", "mc", "q"]
