"""How well dqn does on the continuous worlds with its defaults, over ten seeds, played greedily in Gymnasium."""

import sys

import numpy as np

import rlsim
from benchmarks.linear_quality import ENVIRONMENTS, SEEDS


def main(names):
    print("The mean return of 20 episodes in Gymnasium, for each seed, after 100,000 steps of learning")
    for name in names:
        env = rlsim.load(ENVIRONMENTS[name]())
        results = (rlsim.run(name, "dqn", steps=100_000, seed=seed) for seed in SEEDS)
        means = np.sort([rlsim.rollout(env, result, episodes=20, seed=1000).returns.mean() for result in results])
        print(f"{name:13} median {np.median(means):5.0f}: {' '.join(f'{mean:5.0f}' for mean in means)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ENVIRONMENTS)
