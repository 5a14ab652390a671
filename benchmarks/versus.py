"""rlsim's public API beside the fastest peer, in one process on the same cores, with the answers checked.

Each time is the least of several tries. Compiling is left out on both sides, and so is building the table.
"""

from functools import partial

import numpy as np

import rlsim
from benchmarks import worlds
from benchmarks.measuring import apart, compiled_and_timed, duration, heading, is_chosen, judged, row, timed

LEARNING = {"alpha": 0.1, "epsilon": 0.1}
GAMMA, LIMIT = 0.99, 200
GYMNASIUM_NAMES = {"cliff-walking": "CliffWalking-v1", "frozen-lake-8x8": "FrozenLake8x8-v1"}


def fastest(forms, seconds=0.5):
    return min((compiled_and_timed(form, seconds) for form in forms), key=lambda trial: trial[1])


def jax_q_learning(name, steps, runs):
    from benchmarks.peers.tabular import q_learning

    form = partial(q_learning, GYMNASIUM_NAMES[name], steps, runs, gamma=GAMMA, limit=LIMIT, **LEARNING)
    return fastest([form(noise_first=True), *[form(noise_first=False)] * (runs > 1)])


def assert_same_mean(mean, samples):
    """Ours is the mean of as many samples as the peer's, so their difference has twice the variance of either."""
    np.testing.assert_allclose(mean, samples.mean(), rtol=0, atol=4 * samples.std() * (2 / samples.size) ** 0.5)


def one_run(name, steps=5_000_000):
    world = rlsim.load(name, gamma=GAMMA)
    work = partial(rlsim.run, world, "q-learning", steps=steps, max_episode_steps=LIMIT, **LEARNING)
    (result, ours), ((q, _), theirs) = compiled_and_timed(work), jax_q_learning(name, steps, 1)
    start = q[36 if name == "cliff-walking" else 0].max()
    # A constant step size keeps the lake's values jittering.
    np.testing.assert_allclose([result.start_value, start], rlsim.solve(world).start_value, rtol=0, atol=0.05)
    return ours, theirs


def many_runs(name, runs=1000, steps=5000):
    text = "q-learning:" + ",".join(f"{key}={value}" for key, value in LEARNING.items())
    world = rlsim.load(name, gamma=GAMMA)
    work = partial(rlsim.compare, world, text, runs=runs, steps=steps, max_episode_steps=LIMIT, threads=2)
    (curves, ours), ((_, totals), theirs) = compiled_and_timed(work), jax_q_learning(name, steps, runs)
    assert_same_mean(curves[text].mean.sum(), totals)
    return ours, theirs


def blackjack(hands=500_000):
    from benchmarks.peers import tabular

    world = rlsim.load("blackjack")
    result, ours = compiled_and_timed(partial(rlsim.run, world, "mc-exploring-starts", episodes=hands))
    (q, theirs), exact = timed(partial(tabular.blackjack, hands)), rlsim.solve(world).values
    hard = [(total, card) for total in range(12, 21) for card in range(2, 11)]
    names = [f"hard {total} vs {card}" for total, card in hard]
    for values in [result.values[name] for name in names], [max(q[*hand, 0]) for hand in hard]:
        assert np.abs(np.subtract(values, [exact[name] for name in names])).mean() < 0.03
    return ours, theirs


def bandits(threads, runs=2000, steps=1000):
    from benchmarks.peers import tabular

    world = rlsim.load("ten-armed-testbed")
    work = partial(rlsim.compare, world, "epsilon-greedy", runs=runs, steps=steps, threads=threads)
    (curves, ours), (rewards, theirs) = compiled_and_timed(work), fastest([tabular.bandits(runs, steps)])
    assert_same_mean(curves["epsilon-greedy"].mean.mean(), rewards.mean(axis=-1))
    return ours, theirs


def exact(build, size, sweeps, starts=("zero", "lowest")):
    from benchmarks.peers.planning import solvers

    def unsolved(subject):
        world = rlsim.load(subject)
        world.problem()
        return (world,)

    for small in worlds.grid(worlds.field(40)), worlds.random_mdp(1000):
        solvers(rlsim.solve(small).world.problem().mdp, sweeps, starts)[0]()
    result, ours = timed(rlsim.solve, 2.5, partial(unsolved, build(size)))
    trials = (timed(solver, 0.3) for solver in solvers(result.world.problem().mdp, sweeps, starts))
    peer, theirs = min(trials, key=lambda trial: trial[1])
    np.testing.assert_allclose(result.values.array, peer.v, rtol=0, atol=2e-6)
    return ours, theirs


def slippery(side):
    return worlds.grid(worlds.field(side))


def dqn(name, steps=50_000):
    from benchmarks.peers.dqn import on_table

    world = rlsim.load(name)
    result, ours = compiled_and_timed(partial(rlsim.run, world, "dqn", steps=steps), 1)
    chosen, theirs = fastest([on_table(world.problem().mdp, steps, lookup) for lookup in (False, True)], 1)
    by_name = dict(zip(world.states, chosen, strict=True))
    for policy in result.policy, {state: world.actions[by_name[state]] for state in result.policy}:
        verdict = rlsim.evaluate(world, policy)
        assert verdict.start_value >= verdict.optimal_start_value - 0.35 * abs(verdict.optimal_start_value)
    return ours, theirs


def cart_pole_dqn(steps=50_000):
    from benchmarks.peers.dqn import on_cart_pole

    result, ours = compiled_and_timed(partial(rlsim.run, "cart-pole", "dqn", steps=steps), 1)
    finished, theirs = fastest([on_cart_pole(result.snapshot.settings, steps)], 1)
    assert max(finished, result.source["episodes"]) < steps / 40  # a random policy lasts about 22 steps
    return ours, theirs


def mountain_car(runs, steps):
    from benchmarks.peers.mountain_car import sarsa

    text, world = "semi-gradient-sarsa:lambda=0,alpha=0.0625", rlsim.load("mountain-car")
    finished, theirs = fastest([sarsa(steps, runs)])
    if runs == 1:
        result, ours = compiled_and_timed(partial(rlsim.run, world, text, steps=steps))
        np.testing.assert_allclose(result.source["episodes"], finished, rtol=0.1)
    else:
        work = partial(rlsim.compare, world, text, runs=runs, steps=steps, metric="episodes", threads=2)
        curves, ours = compiled_and_timed(work)
        assert_same_mean(curves[text].mean[-1], finished)
    return ours, theirs


def ppo(steps=153_600):
    from benchmarks.peers.ppo import learner

    text = "ppo:hidden=64x64,rollout=512,epochs=4,batch=128"
    result, ours = compiled_and_timed(partial(rlsim.run, rlsim.load("cart-pole"), text, steps=steps), 2)
    lengths, theirs = fastest([learner(steps)], 2)
    assert min(result.history["length"][-40:].mean(), lengths[-40:].mean()) > 300
    return ours, theirs


# What, the peer, the target ratio, the cores, and the work.
ROWS = (
    ("Q-learning on the cliff, 5 million steps", "JAX", 5, 2, one_run, "cliff-walking"),
    ("Q-learning on the 8×8 lake, 5 million steps", "JAX", 4, 2, one_run, "frozen-lake-8x8"),
    ("Q-learning on the cliff, 1,000 seeds × 5,000 steps", "JAX", 3, 2, many_runs, "cliff-walking"),
    ("Q-learning on the 8×8 lake, 1,000 seeds × 5,000 steps", "JAX", 3, 2, many_runs, "frozen-lake-8x8"),
    ("Blackjack, 500,000 hands, exploring starts", "Gymnasium", 300, 2, blackjack),
    ("Ten-armed testbed, 2,000 × 1,000, one core", "JAX", 2, 1, bandits, 1),
    ("Ten-armed testbed, 2,000 × 1,000, two cores", "JAX", 2, 2, bandits, 2),
    ("Exact answer, slippery 300×300 grid", "QuantEcon", 5, 2, exact, slippery, 300, (10, 20, 50)),
    ("Exact answer, slippery 1000×1000 grid", "QuantEcon", 5, 2, exact, slippery, 1000, (20, 50), ["zero"]),
    ("Exact answer, random MDP, 100,000 states", "QuantEcon", 2, 2, exact, worlds.random_mdp, 100_000, (5, 10, 20)),
    ("Exact answer, 300×300 random rewards", "QuantEcon", 2, 2, exact, worlds.random_rewards, 300, (20, 50, 100)),
    ("Mountain car, Sarsa, 8 tilings, a million steps", "JAX", 8, 2, mountain_car, 1, 1_000_000),
    ("Mountain car, Sarsa, 100 seeds × 70,000 steps", "JAX", 2, 2, mountain_car, 100, 70_000),
    ("DQN on the cliff, 64×64, batch 32, 50,000 steps", "JAX", 2, 1, dqn, "cliff-walking"),
    ("PPO on cart-pole, 64×64, 300 rollouts of 512 steps", "JAX", 2, 1, ppo),
    ("DQN on cart-pole, 64×64, batch 32, 50,000 steps", "JAX", 2, 1, cart_pole_dqn),
)

if __name__ == "__main__":
    heading("Against peers", "Work", "rlsim", "Peer", "Ratio", "Target")
    for what, peer, target, cores, *work in ROWS:
        if is_chosen(what):
            ours, theirs = apart(*work, cores=cores)
            verdict = judged(f"{target}×", theirs >= target * ours)
            row(what, duration(ours), f"{peer} {duration(theirs)}", f"{theirs / ours:.1f}×", verdict)
