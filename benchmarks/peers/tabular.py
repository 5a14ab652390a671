"""Q-learning and the ten-armed testbed as fully jitted JAX programs, and blackjack as a Gymnasium loop."""

import os
import random
from collections import defaultdict

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from gymnasium.envs.toy_text.blackjack import deck

CORES = len(os.sched_getaffinity(0))
jax.config.update("jax_num_cpu_devices", CORES)


def _over_seeds(train, runs):
    """Many runs are vectorized, and split among the cores."""
    if runs == 1:
        compiled, keys = jax.jit(train), jax.random.key(0)
    else:
        compiled, keys = jax.pmap(jax.vmap(train)), jax.random.split(jax.random.key(0), (CORES, runs // CORES))
    return lambda: jax.tree.map(np.asarray, compiled(keys))


def _outcomes(environment):
    """Gymnasium's table as arrays [pair, outcome]."""
    rows = [outcomes for actions in environment.P.values() for outcomes in actions.values()]
    table = np.zeros((len(rows), max(map(len, rows)), 4))
    for pair, outcomes in enumerate(rows):
        table[pair, : len(outcomes)] = outcomes
    chance, arrival, reward, ends = table.transpose(2, 0, 1)
    return map(jnp.asarray, (chance.cumsum(axis=1)[:, :-1], arrival.astype(int), reward, ends > 0))


def q_learning(name, steps, runs, *, noise_first, alpha, epsilon, gamma, limit):
    """Gives Q and the total reward. Drawing all the noise first suits one run; a key for each step may suit many."""
    environment = gymnasium.make(name).unwrapped
    start, actions = jnp.int32(environment.reset(seed=0)[0]), environment.action_space.n
    cumulative, arrivals, rewards, ends = _outcomes(environment)

    def step(carry, draws):
        q, total, state, time = carry
        explore, pick, luck = draws if noise_first else jax.random.uniform(draws, 3)
        allowed = (explore < epsilon) | (q[state] == q[state].max())
        action = (allowed.cumsum() > pick * allowed.sum()).argmax()
        pair = state * actions + action
        outcome = pair, (cumulative[pair] <= luck).sum()
        target = rewards[outcome] + gamma * jnp.where(ends[outcome], 0, q[arrivals[outcome]].max())
        q, over = q.at[state, action].add(alpha * (target - q[state, action])), ends[outcome] | (time + 1 >= limit)
        return (q, total + rewards[outcome], jnp.where(over, start, arrivals[outcome]), ~over * (time + 1)), None

    def train(key):
        draws = jax.random.uniform(key, (steps, 3)) if noise_first else jax.random.split(key, steps)
        return jax.lax.scan(step, (jnp.zeros((len(environment.P), actions)), 0.0, start, 0), draws)[0][:2]

    return _over_seeds(train, runs)


def bandits(runs, steps, arms=10, epsilon=0.1):
    """Gives every reward. One uniform number decides both whether to explore and which arm."""

    def train(key):
        keys = jax.random.split(key, 3)
        means = jax.random.normal(keys[0], arms)

        def pull(carry, draws):
            (q, pulls), (choice, noise) = carry, draws
            arm = jnp.where(choice < epsilon, (choice / epsilon * arms).astype(int), q.argmax())
            pulls, reward = pulls.at[arm].add(1), means[arm] + noise
            return (q.at[arm].add((reward - q[arm]) / pulls[arm]), pulls), reward

        draws = jax.random.uniform(keys[1], steps), jax.random.normal(keys[2], steps)
        return jax.lax.scan(pull, (jnp.zeros(arms), jnp.zeros(arms)), draws)[1]

    return _over_seeds(train, runs)


def blackjack(hands):
    """Monte Carlo with exploring starts. Placing each hand is far quicker than `reset`. Gives Q: stay, then hit."""
    table, choose = gymnasium.make("Blackjack-v1", sab=True).unwrapped, random.Random(0).choice
    hard = [[total // 2, total - total // 2] for total in range(4, 21)]
    starts = [((sum(cards), False), cards) for cards in hard] + [
        ((11 + card, True), [1, card]) for card in range(1, 10)
    ]
    q, visits = defaultdict(lambda: [0.0, 0.0]), defaultdict(int)
    table.reset(seed=0)
    for _ in range(hands):
        (total, soft), cards = choose(starts)
        table.player, table.dealer = list(cards), [choose(range(1, 11)), choose(deck)]
        state, action, played, over = (total, table.dealer[0], soft), choose((0, 1)), [], False
        while not over:
            played.append((state, action))
            state, reward, over, _, _ = table.step(action)
            action = int(q[state][1] > q[state][0])
        for state, action in played:  # no state comes twice in a hand, and only the last step pays
            visits[state, action] += 1
            q[state][action] += (reward - q[state][action]) / visits[state, action]
    return q
