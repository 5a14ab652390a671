"""How much of the gap between the reference policy and the optimum of reward − β·KL each method closes on text."""

import sys
import time

import numpy as np

import rlsim
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.soft import penalized, soft_optimum
from rlsim.worlds.text import TextWorld

KL = 0.5
METHODS = {"dpo": {}, "ppo": {"steps": 300_000}, "grpo": {"steps": 300_000}, "grpo:penalty=loss": {"steps": 300_000}}
SEEDS = range(300, 320)


def random_text_world(seed):
    """Random sentences over 6 to 15 words, with random scores, whose tree has 100 to 20,000 states."""
    random = np.random.default_rng(seed)
    while True:
        words = [f"w{index}" for index in range(random.integers(6, 16))]
        corpus = [
            " ".join(["it", "was", *random.choice(words, random.integers(1, 6))]) for _ in range(random.integers(6, 16))
        ]
        scores = {
            word: round(random.normal() * random.choice([0.7, 1.5]), 1) for word in words if random.random() < 0.7
        }
        prompts = ["it was"] if random.random() < 0.6 else ["it was", corpus[0].split()[2]]
        rules = {"max_words": int(random.integers(4, 8)), "repeat_penalty": random.choice([0, 0.5, 1, 2])}
        world = TextWorld(corpus=corpus, prompts=prompts, scores=scores, **rules)
        if not world.faults() and 100 < world.compile().state_count < 20_000:
            return world


def gap_closed(result, kl=KL):
    mdp, policy = result.problem.mdp, result.snapshot.tables.policy
    before, after = (penalized(mdp, each, mdp.reference, kl).start_value for each in (mdp.reference, policy))
    return (after - before) / (soft_optimum(mdp, mdp.reference, kl).start_value - before)


def main(names):
    for name in names or METHODS:
        shares, seconds = [], []
        for world in builtin("film-reviews"), *map(random_text_world, SEEDS):
            began = time.process_time()
            result = rlsim.run(world, name, kl=KL, **METHODS[name])
            seconds.append(time.process_time() - began)
            shares.append(gap_closed(result))
        film, *others = shares
        print(
            f"{name}: film-reviews {film:.1%}; {len(others)} random worlds: least {min(others):.1%}, median "
            f"{np.median(others):.1%}, {sum(share >= 0.9 for share in others)} reach 90%; "
            f"median {np.median(seconds):.2f} s"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
