"""How well each control method learns the continuous worlds with its defaults, over ten seeds.

Name algorithms or worlds to run only those, as in `python -m benchmarks.continuous_quality ppo cart-pole`.
"""

import sys

import gymnasium
import numpy as np

import rlsim

SEEDS = range(10)
# How long each learns for.
METHODS = {
    "semi-gradient-sarsa": {"episodes": 1000},
    "true-online-sarsa": {"episodes": 1000},
    "semi-gradient-q-learning": {"episodes": 1000},
    "dqn": {"steps": 100_000},
    "ppo": {"steps": 150_000},
}
ENVIRONMENTS = {
    "mountain-car": lambda: gymnasium.make("MountainCar-v0"),
    "cart-pole": lambda: gymnasium.make("CartPole-v1"),
    "puddle-world": lambda: gymnasium.wrappers.TimeLimit(rlsim.environment("puddle-world"), 200),
}


def main(chosen):
    if unknown := set(chosen) - {*METHODS, *ENVIRONMENTS}:
        sys.exit(f"There is no {min(unknown)!r}. Choose from {', '.join([*METHODS, *ENVIRONMENTS])}.")
    print("The mean return of its exported policy in 100 episodes of Gymnasium's environment, for each seed")
    for name in [name for name in ENVIRONMENTS if name in chosen] or ENVIRONMENTS:
        env = rlsim.load(ENVIRONMENTS[name]())
        for algorithm in [each for each in METHODS if each in chosen] or METHODS:
            results = (rlsim.run(name, algorithm, seed=seed, **METHODS[algorithm]) for seed in SEEDS)
            means = [rlsim.rollout(env, result, episodes=100, seed=1000).returns.mean() for result in results]
            print(f"{name:13} {algorithm:25} {' '.join(f'{mean:6.0f}' for mean in np.sort(means))}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
