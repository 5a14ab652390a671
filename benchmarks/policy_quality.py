"""How well the policy gradients learn with their defaults: on CartPole-v1, and on text worlds drawn at random."""

import gymnasium
import numpy as np

import rlsim
from benchmarks.measuring import heading, is_chosen, judged, row
from rlsim.core.errors import InputError
from rlsim.mdp.exact.soft import penalized, soft_optimum
from rlsim.worlds.text.model import TextWorld

SEEDS = range(10)
SOLVED, CART_POLE_STEPS = 475, 150_000
KL, TEXT_STEPS = 0.5, 300_000


def gymnasium_return(result, episodes=100):
    """The mean return of its exported policy, played in Gymnasium's own environment."""
    env = gymnasium.make("CartPole-v1")
    act, total = rlsim.player(result.data(), env), 0.0
    for episode in range(episodes):
        (observation, _), over = env.reset(seed=episode), False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(act(observation))
            total, over = total + reward, terminated or truncated
    return total / episodes


def cart_pole():
    heading(
        f"PPO on CartPole-v1 after {CART_POLE_STEPS:,} steps", "Mean returns, by seed", f"{SOLVED} or more", "Target"
    )
    results = (rlsim.run("gymnasium:CartPole-v1", "ppo", steps=CART_POLE_STEPS, seed=seed) for seed in SEEDS)
    returns = np.array([gymnasium_return(result) for result in results])
    solved = int((returns >= SOLVED).sum())
    row(", ".join(f"{each:.0f}" for each in returns), f"{solved} of {len(SEEDS)}", judged("8", solved >= 8))


def text_worlds(count, seed):
    """Corpora of random words, with scores of every size from a tenth to five."""
    random = np.random.default_rng(seed)
    while count:
        words = [f"w{number}" for number in range(random.integers(6, 20))]
        corpus = [" ".join(["so", *random.choice(words, random.integers(2, 7))]) for _ in range(random.integers(5, 14))]
        size, used = random.choice([0.1, 0.5, 1, 2, 5]), sorted(set(" ".join(corpus).split()) - {"so"})
        keys = {
            "corpus": corpus,
            "prompts": sorted({"so", *(" ".join(each.split()[:2]) for each in corpus[: random.integers(3)])}),
            "scores": {word: round(size * random.normal(), 2) for word in used if random.random() < 0.6},
            "max_words": int(random.integers(4, 9)),
            "repeat_penalty": float(size * random.integers(3)),
        }
        try:
            world = rlsim.load(TextWorld.checked(keys))
            if len(world.states) >= 100:
                count -= 1
                yield world
        except InputError:  # its tree is over the limit
            continue


def gap_closed(world, algorithm, seed=0):
    """The share of the way from the reference to the exact optimum of reward − β·KL."""
    mdp = world.problem().mdp
    policy = rlsim.run(world, algorithm, kl=KL, steps=TEXT_STEPS, seed=seed).policy.numbers
    first, reached = (penalized(mdp, each, mdp.reference, KL).start_value for each in (mdp.reference, policy))
    return (reached - first) / (soft_optimum(mdp, mdp.reference, KL).start_value - first)


def text(algorithms=("ppo", "grpo", "grpo:penalty=loss"), count=30, seed=2):
    worlds = list(text_worlds(count, seed))
    sizes = [len(world.states) for world in worlds]
    title = (
        f"The gap closed at kl={KL} in {TEXT_STEPS:,} steps, on {count} worlds of {min(sizes)} to {max(sizes):,} states"
    )
    heading(title, "Algorithm", "film-reviews", "Median", "Least", "90% or more")
    for algorithm in algorithms:
        shares = np.array([gap_closed(world, algorithm) for world in worlds])
        figures = gap_closed(rlsim.load("film-reviews"), algorithm), np.median(shares), shares.min()
        row(f"`{algorithm}`", *(f"{each:.1%}" for each in figures), f"{(shares >= 0.9).sum()} of {count}")


if __name__ == "__main__":
    for name, part in ("cart-pole", cart_pole), ("text", text):
        if is_chosen(name):
            part()
