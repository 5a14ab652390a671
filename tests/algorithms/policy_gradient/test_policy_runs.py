"""Policy gradients as users run them. Only PPO's network is compiled here; `test_gradients.py` has the others."""

import json
import pickle

import gymnasium
import numpy as np
import pytest

import rlsim
from rlsim.algorithms.catalogue import choose, with_defaults
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.soft import penalized, soft_optimum
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import SavedRun
from rlsim.runs.start import start_run
from rlsim.runs.timeline.timeline import Timeline
from tests.algorithms.test_contract import worked_out
from tests.running import fingerprint, ran, setup, typed

LEFT = "weights=-1.472,1.472"
RUNS = [
    ("four-by-three", "ppo:rollout=16,batch=8,kl=0.1"),
    ("four-by-three", "ppo:rollout=16,batch=8,hidden=8,clip_range=0"),
    ("film-reviews", "grpo:kl=0.5,group=3"),
    ("short-corridor", "reinforce:features=world,alpha=auto"),
    ("four-by-three", "actor-critic:features=fourier,degree=1,alpha=auto,value_alpha=auto"),
]
every_run = pytest.mark.parametrize(("world", "text"), RUNS)


def corridor_value(right):
    """Solved by hand from the three Bellman equations."""
    return -2 * (2 - right) / (right * (1 - right))


@pytest.mark.parametrize(
    ("text", "estimate"),
    [
        ("reinforce:alpha=0.1", 0.6132575888551237),
        ("reinforce:alpha=0.1,baseline=false", 0.7305244454685622),
        ("actor-critic:alpha=0.1", 0.5127623548345072),
    ],
)
def test_seeded_runs_on_a_table_are_those_of_the_first_release(text, estimate):
    assert rlsim.run("four-by-three", text, steps=5000, seed=1).start_value == estimate


@pytest.mark.parametrize("name", ["reinforce", "actor-critic"])
def test_a_feature_for_each_state_learns_what_the_table_does(name):
    table, linear = (
        ran("random-walk-19", f"{name}{more}", steps=500).tables for more in ("", ":features=groups,groups=19")
    )
    assert linear.values == pytest.approx(table.values)
    table, linear = (
        ran("four-by-three", f"{name}{more}", steps=500).tables for more in ("", ":features=groups,groups=4")
    )
    assert np.ptp(table.policy) > 0.01
    assert linear.policy == pytest.approx(table.policy)


@every_run
def test_slicing_going_back_and_saving_change_nothing(world, text):
    timeline = Timeline(setup(world, text))
    for ticks in *range(1, 30), 137:
        timeline.advance(RunLimit(ticks=ticks))
        then = timeline.snapshot()
    timeline.advance(RunLimit(ticks=400))
    assert fingerprint(timeline.snapshot()) == fingerprint(ran(world, text, ticks=400))
    reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
    assert reopened.snapshot().tables.policy == pytest.approx(timeline.snapshot().tables.policy)
    assert timeline.seek(137)
    assert (fingerprint(timeline.snapshot()), timeline.snapshot().explanation) == (fingerprint(then), then.explanation)
    assert pickle.loads(pickle.dumps(choose(text))) == choose(text)


@every_run
def test_the_displayed_arithmetic_is_right(world, text):
    run, checked = start_run(setup(world, text)), 0
    for tick in range(1, 100):
        run.advance(RunLimit(ticks=tick), Breakpoints())
        explanation = run.snapshot().explanation
        assert run.setup.choice.pseudocode[explanation.line]
        for equation in filter(None, (*explanation.working, explanation.equation)):
            assert worked_out(equation) == pytest.approx(equation.result.value, rel=1e-9, abs=1e-12)
            checked += 1
        if sketch := explanation.sketch:
            assert sketch.point[1] == explanation.equation.result.value
            assert np.interp(sketch.point[0], *np.transpose(sketch.line)) == pytest.approx(sketch.point[1])
    assert checked > 20


@pytest.mark.parametrize(("world", "text"), [RUNS[0], RUNS[2]])
def test_the_phases_end_at_the_advantages_and_at_the_last_batch(world, text):
    run = start_run(setup(world, text))
    for phases in range(1, 5):
        run.advance(RunLimit(phases=phases), Breakpoints())
        now = run.snapshot()
        assert (now.counts.phases, now.phase) == (phases, "Learn" if phases % 2 else "Roll out")
        assert now.explanation.line == 4 if phases % 2 else now.explanation.sentence.startswith("Epoch 4 of 4")


def test_the_corridor_shows_the_exact_curve_with_the_learner_on_it():
    run = start_run(setup("short-corridor", f"reinforce:features=world,alpha=0.002,{LEFT}"))
    exact, learner = run.curves()["value-by-chance"].series
    assert exact.y[1:-1] == pytest.approx(corridor_value(exact.x[1:-1]))
    assert (learner.x[0], learner.y[0]) == pytest.approx((0.05, -82.1), abs=0.1)
    assert "−11.7 at 0.59" in exact.label
    run.advance(RunLimit(episodes=1000), Breakpoints())
    learner = run.curves()["value-by-chance"].series[1]
    assert learner.y[0] == pytest.approx(corridor_value(learner.x[0]))
    assert learner.y[0] > -12.5
    assert "value-by-chance" not in start_run(setup("short-corridor", "ppo")).curves()


@pytest.mark.parametrize(("other", "best"), [("reinforce:baseline=false", -6 - 4 * 2**0.5), ("q-learning", -3)])
def test_a_comparison_s_optimum_is_the_best_that_the_features_allow(other, best):
    curves = rlsim.compare("short-corridor", ["reinforce", other], runs=1, episodes=1)
    assert curves.optimum == pytest.approx(best, abs=1e-4)


def test_the_baseline_learns_the_corridor_sooner_as_in_figure_13_2():
    plain = f"reinforce:baseline=false,alpha={2**-13},{LEFT}"
    with_baseline = f"reinforce:alpha={2**-9},value_alpha={2**-6},{LEFT}"
    curves = rlsim.compare("short-corridor", [plain, with_baseline], runs=30, episodes=1000)
    slow, quick = curves[plain].mean, curves[with_baseline].mean
    assert slow[100:200].mean() < -20 < -14 < quick[100:200].mean()
    assert -14 < slow[900:].mean() < -11


@pytest.mark.parametrize("name", ["ppo", "grpo"])
def test_the_penalty_leads_to_the_soft_optimum(name):
    policy = rlsim.run("film-reviews", name, kl=0.5, steps=300_000).policy
    mdp = policy.mdp
    first, reached = (penalized(mdp, each, mdp.reference, 0.5).start_value for each in (mdp.reference, policy.numbers))
    assert 0.9 < (reached - first) / (soft_optimum(mdp, mdp.reference, 0.5).start_value - first) <= 1


def test_an_action_that_the_reference_never_takes_is_never_taken_nor_learned():
    best = rlsim.solve("football").policy
    assert dict(rlsim.run("football", "ppo", kl=1, policy="optimal", steps=500).policy) == dict(best)
    mdp, start = best.mdp, best.mdp.states[int(best.mdp.start.argmax())]
    other = next(action for action in mdp.actions_of(mdp.state_named(start)) if action != best[start])
    steps = typed(*[(str(number), start, other, 1, start) for number in range(4)])
    done = ran("football", "ppo:kl=1,rollout=2", policy="optimal", experience=steps)
    assert (done.stop, done.tables.policy.tolist()) == (StopReason.EXHAUSTED, best.numbers.tolist())


def test_a_table_follows_its_states_through_an_edit_and_other_features_start_afresh():
    timeline, grid = Timeline(setup("four-by-three", "ppo")), builtin("four-by-three")
    timeline.advance(RunLimit(steps=10_000))

    def at_start():
        now = timeline.snapshot()
        mdp = now.setup.problem.mdp
        return now.tables.policy[mdp.pairs(int(mdp.start.argmax()))].tolist()

    learned = at_start()
    assert max(learned) > 0.3
    timeline.change(setup(grid.changed(map=[line.replace("#", ".") for line in grid.map]), "ppo:rollout=32"))
    assert at_start() == learned
    timeline.change(setup(grid, "ppo:hidden=8"))
    assert at_start() == [0.25] * 4


@pytest.mark.parametrize(
    ("world", "text", "expected"),
    [
        ("cart-pole", "ppo", ("scaled", "64x64")),
        ("cart-pole", "ppo:features=tiles", ("tiles", "none")),
        ("cart-pole", "reinforce", ("tiles", "none")),
        ("cart-pole", "actor-critic:hidden=32", ("scaled", "32")),
        ("short-corridor", "reinforce", ("world", "none")),
        ("short-corridor", "ppo:hidden=8", ("one-hot", "8")),
        ("cliff-walking", "ppo", ("one-hot", "none")),
    ],
)
def test_the_default_form_suits_the_world_and_what_was_given(world, text, expected):
    chosen = choose(with_defaults(text, CompiledWorld(builtin(world)).dynamics)).parameters
    assert (chosen.features, chosen.hidden) == expected


@pytest.mark.parametrize("text", ["ppo", "actor-critic"])
def test_an_exported_policy_plays_in_gymnasium(text, tmp_path):
    result = rlsim.run("gymnasium:CartPole-v1", text, steps=30_000)
    (path := tmp_path / "policy.json").write_text(result.to_json())
    env = gymnasium.make("CartPole-v1")
    from_file, from_result, lengths = rlsim.player(path, env), rlsim.player(result, env), []
    for seed in range(5):
        (observation, _), over = env.reset(seed=seed), False
        lengths.append(0)
        while not over:
            action = from_file(observation)
            assert action == from_result(observation)
            observation, _, terminated, truncated, _ = env.step(action)
            over, lengths[-1] = terminated or truncated, lengths[-1] + 1
    assert np.mean(lengths) > 100  # a random policy lasts about 22 steps


def test_a_damaged_network_is_refused_with_its_place():
    data = json.loads(rlsim.run("cart-pole", "ppo:hidden=4", steps=0).to_json())
    data["network"][1]["weights"].pop()
    with pytest.raises(InputError, match=r"network\[1\].weights: .* 4 rows of 2 numbers"):
        rlsim.rollout("cart-pole", data)


@pytest.mark.parametrize(
    ("world", "text", "message"),
    [
        ("cart-pole", "grpo", "it needs finitely many states"),
        ("cart-pole", "ppo:features=one-hot", "needs a world with finitely many states"),
        ("short-corridor", "ppo:features=world,hidden=8", "typed for each action"),
        ("toy-grid", "reinforce:features=tiles,alpha=average", "only a table has visits"),
        ("toy-grid", "ppo:hidden=2000", "the limit is 6 layers"),
        ("toy-grid", "grpo:group=1000,episode_limit=100000", "over the limit of 5,000,000"),
        ("toy-grid", "ppo:weights=1", "weights does nothing unless"),
    ],
)
def test_a_mistake_is_named(world, text, message):
    with pytest.raises(InputError, match=message):
        rlsim.run(world, text, steps=10)


def test_divergence_is_said_in_words():
    result = rlsim.run("cart-pole", "ppo:optimizer=sgd,value_lr=1000", steps=20_000)
    assert "The weights diverged" in result.notes[0]
