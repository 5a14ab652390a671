"""A fully jitted JAX DQN with rlsim's default network, batch and schedules, and an update at every step."""

import jax
import jax.numpy as jnp
import numpy as np

from rlsim.algorithms.dqn.state import Parameters
from rlsim.numerics.schedules import parse_schedule

USUAL = Parameters()


def _dense(mdp):
    """The table as arrays [state, action, outcome]."""
    table = mdp.table
    pair = np.repeat(np.arange(mdp.pair_count), np.diff(table.first_outcome))
    place = mdp.state_of[pair], mdp.action[pair], np.arange(len(pair)) - table.first_outcome[pair]
    arrays = []
    for column in table.probability, table.next_state.astype(int), table.reward, table.ends:
        arrays.append(np.zeros((mdp.state_count, len(mdp.action_names), place[2].max() + 1), column.dtype))
        arrays[-1][place] = column
    return [jnp.asarray(each) for each in (arrays[0].cumsum(axis=2), *arrays[1:])]


def learner(mdp, steps, lookup):
    """Gives the greedy actions. The first layer is a row `lookup`, or else a product with a one-hot vector."""
    cumulative, next_states, rewards, ends = _dense(mdp)
    states, actions, start = mdp.state_count, len(mdp.action_names), int(mdp.start.argmax())
    _, first_lr, last_lr, span = parse_schedule(USUAL.lr)

    def q(theta, state):
        (first, bias), *later = theta
        signal = (first[state] if lookup else jax.nn.one_hot(state, states) @ first) + bias
        for matrix, bias in later:
            signal = jax.nn.relu(signal) @ matrix + bias
        return signal

    def loss(theta, frozen, batch):
        state, action, arrival = (batch[:, column].astype(int) for column in range(3))
        picked = jax.nn.one_hot(q(jax.lax.stop_gradient(theta), arrival).argmax(axis=1), actions)  # double DQN
        target = batch[:, 3] + mdp.gamma * (1 - batch[:, 4]) * (q(frozen, arrival) * picked).sum(axis=1)
        return jnp.mean((target - (q(theta, state) * jax.nn.one_hot(action, actions)).sum(axis=1)) ** 2) / 2

    def step(carry, given):
        (theta, frozen, m, s, stored, state), (t, draws) = carry, given
        epsilon = USUAL.epsilon + (1 - USUAL.epsilon) * jnp.maximum(1 - t / USUAL.anneal, 0)
        action = jnp.where(draws[0] < epsilon, (draws[1] * actions).astype(int), q(theta, state).argmax())
        taken = state, action, (cumulative[state, action, :-1] <= draws[2]).sum()
        row = jnp.array([state, action, next_states[taken], rewards[taken], ends[taken]], jnp.float32)
        stored = stored.at[t % USUAL.buffer].set(row)
        gradient = jax.grad(loss)(theta, frozen, stored[(draws[3:] * jnp.minimum(t + 1, USUAL.buffer)).astype(int)])
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, gradient)
        s = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, s, gradient)
        lr = (first_lr + (last_lr - first_lr) * jnp.minimum(t / span, 1)) / (1 - 0.9 ** (t + 1))
        correction = 1 / (1 - 0.999 ** (t + 1))
        theta = jax.tree.map(lambda w, m, s: w - lr * m / (jnp.sqrt(s * correction) + 1e-8), theta, m, s)
        frozen = jax.lax.cond((t + 1) % USUAL.copy_every == 0, lambda: theta, lambda: frozen)
        return (theta, frozen, m, s, stored, jnp.where(ends[taken], start, next_states[taken])), None

    @jax.jit
    def train(key):
        keys = jax.random.split(key, 3)
        theta = [
            (jax.random.normal(keys[0], (states, 64)) * 2**0.5, jnp.zeros(64)),
            (jax.random.normal(keys[1], (64, 64)) * (2 / 64) ** 0.5, jnp.zeros(64)),
            (jnp.zeros((64, actions)), jnp.zeros(actions)),
        ]
        zeros, draws = jax.tree.map(jnp.zeros_like, theta), jax.random.uniform(keys[2], (steps, 3 + USUAL.batch))
        carry = theta, theta, zeros, zeros, jnp.zeros((USUAL.buffer, 5)), start
        (theta, *_), _ = jax.lax.scan(step, carry, (jnp.arange(steps), draws))
        return q(theta, jnp.arange(states)).argmax(axis=1)

    return lambda: np.asarray(train(jax.random.key(0)))
