"""Semi-gradient Sarsa with tile coding on mountain car, as a fully jitted JAX program."""

import jax
import jax.numpy as jnp

from benchmarks.peers.tabular import _over_seeds


def sarsa(steps, runs, tilings=8, tiles=8, alpha=0.5 / 8):
    """Greedy, with ties broken at random. Gives the number of episodes that each run finished."""
    low, span, side = jnp.array([-1.2, -0.07]), jnp.array([1.8, 0.14]), tiles + 1
    shifts = jnp.arange(tilings)[:, None] * jnp.array([1, 3]) % tilings / tilings

    def active(state):
        cells = ((state - low) / span * tiles + shifts).astype(int)
        return (jnp.arange(tilings) * side + cells[:, 0]) * side + cells[:, 1]

    def step(carry, noise):
        w, (position, velocity), x, action, episodes = carry
        velocity = jnp.clip(velocity + 0.001 * (action - 1) - 0.0025 * jnp.cos(3 * position), -0.07, 0.07)
        position = jnp.clip(position + velocity, -1.2, 0.6)
        ended = (position >= 0.5) & (velocity >= 0)
        moved = jnp.array([position, jnp.where(position <= -1.2, 0, velocity)])
        state = jnp.where(ended, jnp.array([-0.6 + 0.2 * noise[0], 0]), moved)
        q = w[next_x := active(state)].sum(axis=0)
        best = q == q.max()
        next_action = jnp.argmax(jnp.cumsum(best) > noise[1] * best.sum())
        error = -1 + q[next_action] * ~ended - w[x, action].sum()
        w = w.at[x, action].add(alpha * error, unique_indices=True)
        return (w, state, next_x, next_action, episodes + ended), None

    def train(key):
        state = jnp.array([-0.5, 0.0])
        first = jnp.zeros((tilings * side * side, 3)), state, active(state), jnp.int32(1), jnp.int32(0)
        return jax.lax.scan(step, first, jax.random.uniform(key, (steps, 2)))[0][-1]

    return _over_seeds(train, runs)
