import json
import re
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import rlsim
from rlsim.algorithms.dqn.dqn import batch_loss
from rlsim.algorithms.dqn.state import ROW, DQNParameters
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.options import SavedRun
from rlsim.runs.start import start_run
from rlsim.runs.timeline.timeline import Timeline
from tests.running import compared, fingerprint, graph, q, ran, setup, typed, values, world


def loss_of(outputs, states, actions, targets, huber):
    batch, outputs = np.zeros(len(states), ROW).view(np.recarray), np.array(outputs, float)
    batch.state, batch.pair, batch.target = states, actions, targets
    dqn, slopes = SimpleNamespace(network=SimpleNamespace(row_of=[0, 1]), action=[0, 1]), np.zeros_like(outputs)
    return batch_loss(dqn, batch, outputs, huber, slopes), slopes.tolist()


@pytest.mark.parametrize("huber", [False, True])
def test_the_loss_does_not_mix_the_rows_of_a_batch(huber):
    assert loss_of([[1, 2], [3, 4]], [0, 1], [0, 1], [1, 4], huber) == (0, [[0, 0], [0, 0]])


def test_a_step_drawn_twice_counts_twice_and_hubers_pull_is_bounded():
    rows = [[1, 2]], [0, 0], [1, 1], [5, 1.5]
    assert loss_of(*rows, huber=False) == ((4.5 + 0.125) / 2, [[0, (-3 + 0.5) / 2]])
    assert loss_of(*rows, huber=True) == ((2.5 + 0.125) / 2, [[0, (-1 + 0.5) / 2]])


@pytest.mark.parametrize(("name", "least"), [("cliff-walking", -17), ("four-by-three", 0.671), ("football", 5.67)])
def test_the_defaults_find_a_good_policy(name, least):
    assert rlsim.evaluate(name, rlsim.run(name, "dqn", steps=50_000).policy).start_value >= least


def test_a_cut_is_no_end():
    loop = graph(("A", "stay", "A", 1), gamma=0.9)
    learned = ran(loop, "dqn:hidden=8,copy_every=20,lr=0.01", max_episode_steps=1, steps=4000)
    assert q(learned, "A", "stay") == pytest.approx(10, abs=0.01)


def test_no_value_leaks_from_an_end_or_from_an_action_that_is_not_offered():
    rows = ("S", "go", "A", 0), ("S", "cash", "end", 9), ("A", "go", "end", -1)
    learned = ran(graph(*rows, terminal=["end"], gamma=1), "dqn:hidden=16,initial=5,copy_every=20,lr=0.01", steps=3000)
    assert [q(learned, *row[:2]) for row in rows] == pytest.approx([-1, 9, -1], abs=0.05)


@pytest.mark.parametrize("switches", ["", "double=false", "target_network=false"])
def test_each_target_comes_from_the_right_network_and_the_arithmetic_shown_is_true(switches):
    run = start_run(setup("four-by-three", f"dqn:copy_every=50,{switches}"))
    run.advance(RunLimit(ticks=200), Breakpoints())
    frozen, mdp, differed = run.snapshot().tables.q, run.mdp, False
    for tick in range(201, 250):
        online = run.snapshot().tables.q
        run.advance(RunLimit(ticks=tick), Breakpoints())
        explanation = run.snapshot().explanation
        (target,), future = explanation.working, 0
        for source in explanation.sources:
            pairs = mdp.pairs(source.state)
            assert source.pair == pairs[(frozen if switches == "double=false" else online)[pairs].argmax()]
            future = (online if "target_network" in switches else frozen)[source.pair]
            differed |= online[pairs].argmax() != frozen[pairs].argmax()
        assert target.result.value == pytest.approx(target.terms["reward"].value + future, abs=1e-5)
        error = target.result.value - online[explanation.updated.pair]
        assert explanation.equation.result.value == pytest.approx(error, abs=1e-5)
        assert len(explanation.listing.rows) == 32
        assert {f"{mdp.states[each.state]}, {mdp.action_name(each.pair)}" for each in explanation.marked} == {
            row[0] for row in explanation.listing.rows
        }
    assert differed


def test_features_generalise_to_states_that_were_never_visited():
    corridor = world("grid", map=["." * 8 + "+"], legend={"+": {"reward": 1, "terminal": True}}, gamma=0)
    steps = [(str(k), f"0,{2 * (k % 4)}", "up", k % 4 * 2, f"0,{2 * (k % 4)}") for k in range(1500)]

    def error(inputs):
        learned = ran(corridor, f"dqn:inputs={inputs},lr=0.01", experience=typed(*steps))
        return max(abs(q(learned, f"0,{column}", "up") - column) for column in (1, 3, 5))

    assert error("features") < 0.5 < error("one-hot")


OTHER = {
    "hidden": "8x4", "optimizer": "sgd", "batch": 5, "lr": 0.01, "epsilon": 0.6, "inputs": "features", "replay": False,
    "target_network": False, "double": False, "loss": "huber", "buffer": 20, "copy_every": 7, "anneal": 0, "initial": 1,
}  # fmt: skip


@pytest.mark.parametrize("key", DQNParameters.model_fields)
def test_each_parameter_matters_and_is_offered(key):
    usual = {"anneal": 300, "copy_every": 50}
    first, second = (rlsim.run("cliff-walking", "dqn", steps=600, **usual | more) for more in ({}, {key: OTHER[key]}))
    assert dict(first.values) != dict(second.values)
    assert key in [name for name, _, _ in DQNParameters.knobs()]


def test_slicing_watching_and_going_back_change_nothing():
    given = setup("four-by-three", "dqn")
    sliced, timeline = start_run(given), Timeline(given)
    for ticks in 1, 2, 33, 137:
        sliced.advance(RunLimit(ticks=ticks), Breakpoints())
        then = sliced.snapshot()
    pauses = 0
    while sliced.advance(RunLimit(ticks=700), Breakpoints(pause_on_policy_change=True)) is StopReason.BREAKPOINT:
        pauses += 1
    timeline.advance(RunLimit(ticks=700))
    straight = fingerprint(ran("four-by-three", "dqn", ticks=700))
    assert fingerprint(sliced.snapshot()) == straight == fingerprint(timeline.snapshot())
    assert straight != fingerprint(ran("four-by-three", "dqn", ticks=700, seed=1))
    assert 0 < pauses < 500
    timeline.seek(137)
    assert (fingerprint(timeline.snapshot()), timeline.snapshot().explanation) == (fingerprint(then), then.explanation)


def test_the_curves_follow_the_loss_and_the_gap_to_the_exact_values():
    timeline = Timeline(setup("football", "dqn:initial=20"))
    timeline.advance(RunLimit(steps=32))
    early = timeline.snapshot()
    gap = (early.tables.values - early.reference.values)[early.setup.problem.mdp.live].mean()
    assert early.curves["overestimation"].series[0].y == pytest.approx([gap])
    timeline.advance(RunLimit(steps=20_032))
    loss, excess = (timeline.snapshot().curves[name].series[0] for name in ("loss", "overestimation"))
    assert loss.x.tolist() == list(range(64, 20_033, 64))
    assert loss.y[-1] < loss.y[0] / 100
    assert abs(excess.y[-1]) < 0.1 < 10 < excess.y[0]


def test_the_network_survives_an_edit_and_a_file_and_a_new_shape_starts_afresh():
    grid = builtin("four-by-three")
    timeline = Timeline(setup(grid, "dqn"))
    timeline.advance(RunLimit(steps=2000))
    before = values(timeline.snapshot())
    timeline.change(setup(grid.changed(map=(".#.+", ".#.-", "S...")), "dqn"))
    del before["0,1"]
    assert values(timeline.snapshot()) == before
    reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
    assert values(reopened.snapshot()) == before
    timeline.change(setup(grid, "dqn:hidden=8,buffer=10"))
    assert not timeline.snapshot().tables.q.any()
    assert timeline.advance(RunLimit(steps=2100)) is StopReason.REACHED


def test_a_comparison_sees_the_same_network_as_a_run():
    band = compared("four-by-three", "dqn", runs=1, steps=400, metric="rms-error").bands[0]
    run = ran("four-by-three", "dqn", steps=400)
    problem = run.setup.problem
    assert band.mean[-1] == pytest.approx(
        np.sqrt(np.mean((run.tables.values - problem.exact.values)[problem.mdp.live] ** 2))
    )


@pytest.mark.parametrize("lr", [1, 1e30])
def test_a_diverging_network_stops_says_so_and_can_be_rewound(lr, tmp_path):
    timeline = Timeline(setup("cliff-walking", f"dqn:optimizer=sgd,lr={lr}"))
    assert timeline.advance(RunLimit(steps=5000)) is StopReason.DIVERGED
    assert "The network diverged" in timeline.snapshot().message
    timeline.seek(0)
    assert timeline.snapshot().stop is StopReason.REACHED
    rlsim.run("cliff-walking", "dqn", optimizer="sgd", lr=lr, steps=5000).save(tmp_path / "policy.json")
    assert "diverged" in json.loads((tmp_path / "policy.json").read_text())["source"]["note"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dqn:hidden=100000x100000", "1 to 1,024 units"),
        ("dqn:hidden=1024x1024", "over the limit of 1,000,000"),
        ("dqn:hidden=64x", "such as 32 or 64x64"),
        ("dqn:buffer=1000000000000", "less than or equal to 1000000"),
        ("dqn:inputs=features", "Choose one-hot"),
    ],
)
def test_what_cannot_be_built_is_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        start_run(setup("football", text))


def test_on_cart_pole_each_target_is_that_of_the_stored_step_and_the_frozen_network():
    run = start_run(setup("cart-pole", "dqn:inputs=features,copy_every=50,double=false,buffer=150,lr=0.01"))
    run.advance(RunLimit(ticks=200), Breakpoints())
    frozen, env, ends = run.snapshot().function, gymnasium.make("CartPole-v1").unwrapped, 0
    for tick in range(201, 220):
        online = run.snapshot().function
        run.advance(RunLimit(ticks=tick), Breakpoints())
        for state, row in zip(run.snapshot().networks[0].batch, run._run.agent.extra.batch, strict=True):
            env.reset()
            env.state, action = state, int(row.pair) % 2
            arrival, reward, ended, *_ = env.step(action)
            assert row.target == pytest.approx(reward + 0.99 * frozen.values(arrival[None])[0] * (not ended), abs=1e-3)
            assert row.q == pytest.approx(online.action_values(state[None])[0, action], abs=1e-3)
            ends += ended
    assert ends


def test_a_continuous_run_goes_back_and_survives_an_edit():
    timeline = Timeline(setup("mountain-car", "dqn:inputs=features,hidden=8"))
    timeline.advance(RunLimit(steps=300))
    then = timeline.snapshot()
    timeline.advance(RunLimit(steps=900))
    timeline.seek(300)
    assert (timeline.snapshot().function.data(), timeline.snapshot().explanation) == (
        then.function.data(),
        then.explanation,
    )
    timeline.change(setup(builtin("mountain-car").changed(force=0.002), "dqn:inputs=features,hidden=8"))
    assert timeline.snapshot().function.data() == then.function.data()
    assert timeline.snapshot().networks[0].gauges[0].text == "300 of 50,000"
    assert len(timeline.snapshot().curves["mean-q"].series[0].y) == 9


def test_it_balances_the_pole_and_its_file_plays_in_gymnasium(tmp_path):
    rlsim.run("cart-pole", "dqn:hidden=32x32,anneal=2000", steps=8000).save(tmp_path / "pole.json")
    assert rlsim.rollout(gymnasium.make("CartPole-v1"), tmp_path / "pole.json", episodes=5).returns.mean() > 100


def test_episodes_grow_far_sooner_with_replay():
    texts = [f"dqn:hidden=32x32,anneal=2000,copy_every=100,replay={replay}" for replay in ("true", "false")]
    curves = rlsim.compare("cart-pole", texts, runs=4, episodes=70)
    with_replay, without = (curves[text].mean[-20:].mean() for text in texts)
    assert with_replay > 3 * without


def test_without_a_target_network_shared_weights_feed_their_own_targets():
    def highest(frozen):
        return max(rlsim.run("four-by-three", "dqn:inputs=features", steps=4000, target_network=frozen).values.values())

    assert highest(True) < 2 < 100 < highest(False)


@pytest.mark.parametrize(
    ("name", "state", "inputs"),
    [("baird", "7", [0, 0, 0, 0, 0, 0, 1, 2]), ("car-rental", "20,5", [1, -0.5]), ("four-by-three", "2,0", [1, -1])],
)
def test_the_inputs_are_a_worlds_features_or_else_its_coordinates_and_the_file_holds_the_network(name, state, inputs):
    result = rlsim.run(name, "dqn:inputs=features,hidden=4", steps=50)
    file = json.loads(result.to_json())
    assert file["features"]["inputs"][file["features"]["states"].index(state)] == pytest.approx(inputs)
    first, last = file["network"]
    outputs = np.maximum(np.dot(inputs, first["weights"]) + first["biases"], 0) @ last["weights"] + last["biases"]
    listed = file["q"][state]
    assert [outputs[file["actions"].index(action)] for action in listed] == pytest.approx([*listed.values()], abs=1e-5)
