"""A fully jitted JAX PPO on one cart-pole, with a 64×64 ReLU network each for the actor and the critic, and Adam."""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np

ROLLOUT, BATCH, EPOCHS, RATE, GAMMA, LAMBDA, CLIP, LIMIT = 512, 128, 4, 1e-3, 0.99, 0.95, 0.2, 500


def _move(state, action):
    _, velocity, angle, spin = state
    sin, cos = jnp.sin(angle), jnp.cos(angle)
    push = (20.0 * action - 10 + 0.05 * spin**2 * sin) / 1.1
    turning = (9.8 * sin - cos * push) / (2 / 3 - 0.05 * cos**2 / 1.1)
    moved = state + 0.02 * jnp.stack([velocity, push - 0.05 * turning * cos / 1.1, spin, turning])
    return moved, (jnp.abs(moved[0]) > 2.4) | (jnp.abs(moved[2]) > np.radians(12))


def _layers(random, outputs):
    shapes = list(pairwise((4, 64, 64, outputs)))
    gains = [(2 / below) ** 0.5 for below, _ in shapes[:-1]] + [0]
    return [
        (jnp.asarray(gain * random.normal(size=shape), jnp.float32), jnp.zeros(shape[1]))
        for gain, shape in zip(gains, shapes, strict=True)
    ]


def _outputs(layers, inputs):
    for place, (weights, biases) in enumerate(layers):
        inputs = (jax.nn.relu(inputs) if place else inputs) @ weights + biases
    return inputs


def _loss(networks, states, actions, old_logs, advantages, targets):
    logs = jax.nn.log_softmax(_outputs(networks[0], states))
    ratios = jnp.exp(jnp.where(actions, logs[:, 1], logs[:, 0]) - old_logs)
    gains = jnp.minimum(ratios * advantages, ratios.clip(1 - CLIP, 1 + CLIP) * advantages)
    return jnp.mean((_outputs(networks[1], states)[:, 0] - targets) ** 2 / 2 - gains)


def _adam(training, batch):
    networks, m, s, count = training
    gradient = jax.grad(_loss)(networks, *batch)
    m = jax.tree.map(lambda old, new: old + 0.1 * (new - old), m, gradient)
    s = jax.tree.map(lambda old, new: old + 0.001 * (new**2 - old), s, gradient)
    rate = RATE * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
    networks = jax.tree.map(lambda weight, m, s: weight - rate * m / (jnp.sqrt(s) + 1e-5), networks, m, s)
    return (networks, m, s, count + 1), None


def _round(carried, key):
    training, episode = carried
    actor, critic = training[0]

    def step(episode, draws):
        state, time = episode
        logs = jax.nn.log_softmax(_outputs(actor, state))
        action = draws[4] < jnp.exp(logs[1])
        moved, fell = _move(state, action)
        over = fell | (time + 1 == LIMIT)
        following = jnp.where(over, draws[:4] / 10 - 0.05, moved), jnp.where(over, 0, time + 1)
        return following, (state, action, jnp.where(action, logs[1], logs[0]), moved, fell, over)

    def earlier(advantage, step):
        advantage = step[0] + jnp.where(step[1], 0, GAMMA * LAMBDA * advantage)
        return advantage, advantage

    acting, *shuffling = jax.random.split(key, 1 + EPOCHS)
    episode, steps = jax.lax.scan(step, episode, jax.random.uniform(acting, (ROLLOUT, 5)))
    states, actions, logs, next_states, fell, over = steps
    values = _outputs(critic, states)[:, 0]
    errors = 1 + jnp.where(fell, 0, GAMMA * _outputs(critic, next_states)[:, 0]) - values
    advantages = jax.lax.scan(earlier, 0.0, (errors, over), reverse=True)[1]
    columns = states, actions, logs, (advantages - advantages.mean()) / (advantages.std() + 1e-8), values + advantages
    order = jax.vmap(lambda key: jax.random.permutation(key, ROLLOUT))(jnp.stack(shuffling)).reshape(-1, BATCH)
    training = jax.lax.scan(_adam, training, [column[order] for column in columns])[0]
    return (training, episode), ROLLOUT / over.sum().clip(min=1)


def learner(steps):
    """A call to time, which returns the mean length of an episode in each rollout."""
    random = np.random.default_rng(0)
    networks = _layers(random, 2), _layers(random, 1)
    zeros = jax.tree.map(jnp.zeros_like, networks)
    first = (networks, zeros, zeros, 1.0), (jnp.zeros(4), 0)
    train = jax.jit(lambda key: jax.lax.scan(_round, first, jax.random.split(key, steps // ROLLOUT))[1])
    return lambda: np.asarray(train(jax.random.key(0)))
