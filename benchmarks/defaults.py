"""Whether every control method learns every built-in world with its defaults. Words pick some rows.

A run succeeds if its policy closes 90% of the gap between the random policy and the optimum. On the cliff and in the
wind, where the random policy is so bad that this says little, it must also cost at most three times the shortest path.
"""

import sys

import numpy as np

import rlsim
from rlsim.algorithms.engine.learner import Learner
from rlsim.core.subject import Capability
from rlsim.files.formats.builtin_worlds import builtin_names
from rlsim.files.formats.world_file import KINDS
from rlsim.runs.start import fitting_algorithms
from rlsim.worlds.changes import varies

SEEDS = range(10)  # the defaults were chosen on seeds from 100 up
NEEDED = 8
STEPS, NETWORK_STEPS = 2_000_000, 100_000
PATHS = "cliff-walking", "windy-grid"

# The pairs that fall short. docs/algorithms.md gives the reasons.
KNOWN = {
    "mc-exploring-starts": ("frozen-lake-8x8", "gambler", "car-rental"),
    "mc-on-policy": ("frozen-lake-8x8", "gambler", "car-rental", "fine-maze"),
    "mc-off-policy": ("frozen-lake", "frozen-lake-8x8", "gambler", "car-rental", "discount-grid"),
    "sarsa-lambda": ("fine-maze",),
    "dyna-q": ("gambler",),
    "prioritized-sweeping": ("gambler",),
    "semi-gradient-sarsa": ("car-rental",),
    "true-online-sarsa": ("car-rental", "fine-maze"),
    "semi-gradient-q-learning": ("gambler", "car-rental"),
    "reinforce": ("frozen-lake-8x8", "gambler", "car-rental", "fine-maze"),
    "actor-critic": ("car-rental", "fine-maze", "film-reviews"),
    "ppo": ("frozen-lake-8x8", "gambler", "car-rental", "fine-maze"),
    "grpo": ("frozen-lake", "frozen-lake-8x8", "gambler", "car-rental", "fine-maze", "jump-grid"),
    "dqn": ("gambler", "car-rental"),
}


def trial(name, algorithm, seed):
    """The share of the gap that the run closes, and whether it succeeds."""
    world = rlsim.load(name)
    random = rlsim.evaluate(world, "uniform", seed=seed)
    steps = NETWORK_STEPS if algorithm.name == "dqn" else STEPS
    result = rlsim.run(world, algorithm.name, steps=steps, seed=seed)
    worst, best, value = random.start_value, random.optimal_start_value, result.policy_value
    if np.isinf(best):
        worst, best = random.average_reward, random.optimal_average_reward
        value = rlsim.evaluate(world, result).average_reward
    share = (value - worst) / (best - worst)
    return share, share >= 0.9 and (name not in PATHS or value >= 3 * best)


def pairs():
    """Each control method with each world that offers it, has a choice that matters, and does not change.

    A world with no discount and no end is for the methods of average reward, and the other worlds are not.
    """
    for name in (name for kind in KINDS if kind != "landscape" for name in builtin_names(kind)):
        problem = rlsim.load(name).problem(0)
        if not problem.subject.has(Capability.EXACT_ANSWER) or varies(problem.subject) or problem.exact.best.all():
            continue
        if problem.mdp.typed_features:  # they may not allow the optimum
            continue
        has_no_totals = problem.mdp.gamma == 1 and not problem.mdp.can_end
        for algorithm in fitting_algorithms(problem):
            if algorithm.name == "mcts":  # it keeps no policy, so benchmarks/search.py judges it by its returns
                continue
            if (name, algorithm.name) == ("car-rental", "prioritized-sweeping"):  # a run takes minutes
                continue
            if isinstance(algorithm, Learner) and not algorithm.predicts and algorithm.differential == has_no_totals:
                yield name, algorithm


def main(words):
    unexpected = 0
    print("| Algorithm | World | Seeds that succeed | Median share of the gap | |\n|---|---|---|---|---|")
    for name, algorithm in sorted(pairs(), key=lambda pair: pair[1].name):
        if any(word in f"{algorithm.name} {name}" for word in words):
            shares, successes = zip(*(trial(name, algorithm, seed) for seed in SEEDS), strict=True)
            known, short = name in KNOWN.get(algorithm.name, ()), sum(successes) < NEEDED
            unexpected += short and not known
            verdict = ("known" if known else "FAILS") if short else ""
            print(f"| {algorithm.name} | {name} | {sum(successes)} | {np.median(shares):.2f} | {verdict} |", flush=True)
    return int(unexpected > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [""]))
