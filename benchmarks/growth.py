"""Every algorithm and feature at one size and at ten times that size, to find what grows faster than its job."""

import math
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import rlsim
from benchmarks.measuring import duration, forget_peak, heading, is_chosen, megabytes, row, timed
from benchmarks.worlds import field, grid, maze, random_mdp, random_rewards
from rlsim.core.progress import RunLimit
from rlsim.mdp.exact.policy_flips import flip_points
from rlsim.mdp.exact.solve import solve_epsilon_soft
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline
from rlsim.worlds.graph.edits import change_row

STATES = 4_000  # and ten times as many
STEPS = 100_000
OWN_SETTINGS = {
    "dqn": {"steps": 1000, "hidden": "16"},
    "rlhf": {"queries": 10},
    "mcts": {"steps": 10, "simulations": 1000},
    "lstd": {"steps": 10_000, "features": "groups"},
}

# Each makes a world from the side of a square that has as many cells as it is to have states.
SHAPES = {
    "open grid": lambda side, gamma: grid(field(side), gamma),
    "winding maze": lambda side, gamma: grid(maze(side), gamma),
    "many goals": lambda side, gamma: grid(field(side, "+", {"+": 0.002, "-": 0.02}), gamma),
    "frozen lake": lambda side, gamma: grid(field(side, "+", {"-": 0.02}), gamma, 0, 2 / 3),
    "pits to exit from": lambda side, gamma: grid(field(side, "+", {"-": 0.01}), gamma).changed(rewards="in-state"),
    "open ice": lambda side, gamma: grid(field(side), gamma, -1, 0.6),
    "scattered cliffs": lambda side, gamma: grid(field(side, "+", {"C": 0.05}), gamma, -1),
    "no goal, paying tiles": lambda side, gamma: grid(field(side, ".", {"o": 0.001}), gamma, -0.5),
    "maze with no goal": lambda side, gamma: grid(maze(side, "o"), gamma),
    "random rewards": random_rewards,
    "random graph": lambda side, gamma: random_mdp(side**2, gamma=gamma, ending=0.02),
    "1,000 actions": lambda side, gamma: random_mdp(side**2 // 250, 1000, gamma, ending=0.1),
}


@cache
def world(shape, gamma, states):
    if shape == "bandit":
        arms = [
            {"name": str(arm), "reward": {"distribution": "bernoulli", "p": arm / states}}
            for arm in range(states // 400)
        ]
        return rlsim.load({"format": "rlsim-world", "version": 1, "kind": "bandit", "arms": arms})
    return rlsim.load(SHAPES[shape](math.isqrt(states), gamma))


def solving():
    for shape in SHAPES:
        for gamma in 0.999, 1:
            yield f"`solve`: {shape}, γ {gamma}", shape, gamma, lambda world: partial(rlsim.solve, world.subject)
    for shape in "open grid", "winding maze", "random graph":
        yield f"`evaluate` uniform: {shape}, γ 1", shape, 1, lambda world: partial(rlsim.evaluate, world, "uniform")
        yield (
            f"Best ε-soft policy: {shape}, γ 1",
            shape,
            1,
            lambda world: partial(solve_epsilon_soft, world.problem().mdp, 0.1),
        )


def learning():
    """A learner's steps are the same in number at both sizes. An episode on the open grid is very long."""
    seen = set()
    for shape in "open grid", "random graph", "bandit":
        for algorithm in fitting_algorithms(world(shape, 0.99, 10 * STATES).problem()):
            length = {"sweeps": 10} if algorithm.unit == "sweeps" else {"steps": STEPS}
            length = OWN_SETTINGS.get(algorithm.name, length)
            if shape != "bandit" or algorithm.name not in seen:
                work = partial(partial, rlsim.run, algorithm=algorithm.name, **length)
                yield f"`{algorithm.name}`: {shape}", shape, 0.99, work
            seen.add(algorithm.name)
    for metric in "return", "rms-error", "policy-value":
        work = partial(partial, rlsim.compare, algorithms="sarsa", runs=4, episodes=20, metric=metric)
        yield f"`compare` by {metric}: random graph", "random graph", 0.99, work


def timeline(world, algorithm="sarsa"):
    line = Timeline(RunSetup(world.problem(), RunOptions(algorithms=(algorithm,))))
    line.advance(RunLimit(steps=STEPS))
    return line


def rewinding(world, algorithm):
    line = timeline(world, algorithm)
    return lambda: (line.seek(line.end - 1), line.snapshot(), line.seek(line.end))


def editing(world):
    line = timeline(world, "q-learning")
    return lambda: (line.change(line.setup.changed(world.changed(gamma=0.9).problem())), line.snapshot())


def flipping(world):
    return partial(flip_points, lambda reward: world.subject.changed(step_reward=reward).compile(), -0.05, -0.04)


def reading(path, world, reader=rlsim.load):
    world.save(path)
    return partial(reader, path)


def features(folder):
    policy = folder / "policy.json"
    cases = {
        "Save the world": lambda world: partial(world.save, folder / "world.json"),
        "Open the world": partial(reading, folder / "world.json"),
        "Export the policy": lambda world: partial(rlsim.solve(world).save, policy),
        "Export the values as CSV": lambda world: partial(rlsim.solve(world).save, folder / "values.csv"),
        "Judge a policy file": lambda world: reading(policy, rlsim.solve(world), partial(rlsim.evaluate, world)),
        "Export a picture": lambda world: partial(rlsim.solve(world).save, folder / "picture.png"),
        "Save a run": lambda world: timeline(world).saved,
        "Edit during a run": editing,
    }
    cases |= {
        f"Back and forth, `{name}`": partial(rewinding, algorithm=name) for name in ("sarsa", "dyna-q", "mc-on-policy")
    }
    for shape in "open grid", "random graph":
        yield from ((f"{name}: {shape}", shape, 0.99, prepare) for name, prepare in cases.items())
    yield (
        "Edit a row: random graph",
        "random graph",
        0.99,
        lambda world: lambda: change_row(world.subject, 0, reward=2.0).compile(),
    )
    yield "Flip points: open grid", "open grid", 0.99, flipping


def measure(name, shape, gamma, prepare):
    small = prepare(world(shape, gamma, STATES))
    small()
    _, before = timed(small, 0.02)
    large = prepare(world(shape, gamma, 10 * STATES))
    forget_peak()
    held = megabytes()
    large()  # as for the small one: a first call also pays for what the world then keeps
    _, after = timed(large, 0.05)
    growth = f"{after / before:.0f}×" if after < 20 * before else f"**{after / before:.0f}×**"
    row(name, duration(before), duration(after), growth, f"{megabytes(peak=True) - held:.0f} MB")


if __name__ == "__main__":
    heading("At ten times the size", "Work", f"{STATES:,} states", f"{10 * STATES:,}", "Growth", "More memory")
    with TemporaryDirectory() as scratch:
        for cases in solving(), learning(), features(Path(scratch)):
            for case in cases:
                if is_chosen(case[0]):
                    measure(*case)
