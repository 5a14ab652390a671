"""How well each linear control method does with its defaults, over ten seeds, with its greedy policy."""

import sys

import gymnasium
import numpy as np

import rlsim

SEEDS = range(10)
METHODS = "semi-gradient-sarsa", "true-online-sarsa", "semi-gradient-q-learning"
ENVIRONMENTS = {
    "mountain-car": lambda: gymnasium.make("MountainCar-v0"),
    "cart-pole": lambda: gymnasium.make("CartPole-v1"),
    "puddle-world": lambda: gymnasium.wrappers.TimeLimit(rlsim.environment("puddle-world"), 200),
}


def main(algorithms):
    print("The mean return of 100 episodes in Gymnasium, for each seed, after 1,000 episodes of learning")
    for name, make in ENVIRONMENTS.items():
        env = rlsim.load(make())
        for algorithm in algorithms:
            results = (rlsim.run(name, algorithm, episodes=1000, seed=seed) for seed in SEEDS)
            means = [rlsim.rollout(env, result, episodes=100, seed=1000).returns.mean() for result in results]
            print(f"{name:13} {algorithm:25} {' '.join(f'{mean:6.0f}' for mean in np.sort(means))}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or METHODS)
