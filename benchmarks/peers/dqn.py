"""A fully jitted JAX DQN with rlsim's default network, batch and schedules, and an update at every step."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from rlsim.algorithms.dqn.state import DQNParameters
from rlsim.numerics.schedules import parse_schedule


class World(NamedTuple):
    inputs: int
    axes: int  # the numbers in a state
    actions: int
    gamma: float
    time_limit: int
    start: Callable
    move: Callable  # gives the next state, the reward, and whether it is the end
    first_layer: Callable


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


def on_table(mdp, steps, lookup):
    """Gives the greedy actions. The first layer is a row `lookup`, or else a product with a one-hot vector."""
    cumulative, next_states, rewards, ends = _dense(mdp)
    states, start = mdp.state_count, jnp.array([mdp.start.argmax()], jnp.float32)

    def first_layer(matrix, state):
        number = state[..., 0].astype(int)
        return matrix[number] if lookup else jax.nn.one_hot(number, states) @ matrix

    def move(state, action, draws):
        pair = state[0].astype(int), action
        taken = *pair, (cumulative[pair][:-1] <= draws[0]).sum()
        return next_states[taken][None].astype(jnp.float32), rewards[taken], ends[taken]

    world = World(states, 1, len(mdp.action_names), mdp.gamma, 10_000, lambda draws: start, move, first_layer)
    train, every_state = _learner(world, DQNParameters(), steps), jnp.arange(states, dtype=jnp.float32)[:, None]
    return lambda: np.asarray(_q(world, train(jax.random.key(0))[0], every_state).argmax(axis=1))


def on_cart_pole(settings, steps):
    """Gives the number of episodes that it finished."""
    limits = jnp.array([2.4, 3, 12 * jnp.pi / 180, 3.5])

    def move(state, action, draws):
        _, velocity, angle, spin = state
        sin, cos = jnp.sin(angle), jnp.cos(angle)
        push = (20.0 * action - 10 + 0.05 * spin**2 * sin) / 1.1
        turn = (9.8 * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * cos**2 / 1.1))
        arrival = state + 0.02 * jnp.array([velocity, push - 0.05 * turn * cos / 1.1, spin, turn])
        return arrival, 1.0, (jnp.abs(arrival) > limits)[::2].any()

    world = World(4, 4, 2, 0.99, 500, lambda draws: 0.1 * draws - 0.05, move, lambda matrix, x: x / limits @ matrix)
    train = _learner(world, settings, steps)
    return lambda: int(train(jax.random.key(0))[1])


def _q(world, theta, state):
    (first, bias), *later = theta
    signal = world.first_layer(first, state) + bias
    for matrix, bias in later:
        signal = jax.nn.relu(signal) @ matrix + bias
    return signal


def _learner(world, settings, steps):
    """A function from a key to the last weights, and the number of episodes."""
    _, first_lr, last_lr, span = parse_schedule(settings.lr)
    q, axes, actions = partial(_q, world), world.axes, world.actions

    def loss(theta, frozen, batch):
        state, arrival, (action, reward, ended) = batch[:, :axes], batch[:, axes:-3], batch[:, -3:].T
        picked = jax.nn.one_hot(q(jax.lax.stop_gradient(theta), arrival).argmax(axis=1), actions)  # double DQN
        target = reward + world.gamma * (1 - ended) * (q(frozen, arrival) * picked).sum(axis=1)
        return jnp.mean((target - (q(theta, state) * jax.nn.one_hot(action.astype(int), actions)).sum(axis=1)) ** 2) / 2

    def step(carry, given):
        (theta, frozen, m, s, stored, state, age), (t, draws) = carry, given
        draws, for_world, for_batch = draws[:2], draws[2 : 2 + axes], draws[2 + axes :]
        epsilon = settings.epsilon + (1 - settings.epsilon) * jnp.maximum(1 - t / settings.anneal, 0)
        action = jnp.where(draws[0] < epsilon, (draws[1] * actions).astype(int), q(theta, state).argmax())
        arrival, reward, ended = world.move(state, action, for_world)
        row = jnp.concatenate([state, arrival, jnp.array([action, reward, ended], jnp.float32)])
        stored = stored.at[t % settings.buffer].set(row)
        gradient = jax.grad(loss)(theta, frozen, stored[(for_batch * jnp.minimum(t + 1, settings.buffer)).astype(int)])
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, gradient)
        s = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, s, gradient)
        lr = (first_lr + (last_lr - first_lr) * jnp.minimum(t / span, 1)) / (1 - 0.9 ** (t + 1))
        correction = 1 / (1 - 0.999 ** (t + 1))
        theta = jax.tree.map(lambda w, m, s: w - lr * m / (jnp.sqrt(s * correction) + 1e-8), theta, m, s)
        frozen = jax.lax.cond((t + 1) % settings.copy_every == 0, lambda: theta, lambda: frozen)
        over = ended | (age + 1 >= world.time_limit)
        onward = jnp.where(over, world.start(for_world), arrival), jnp.where(over, 0, age + 1)
        return (theta, frozen, m, s, stored, *onward), over

    @jax.jit
    def train(key):
        keys = jax.random.split(key, 4)
        theta = [
            (
                jax.random.normal(keys[0], (world.inputs, 64)) * (2 / axes) ** 0.5,
                jax.random.normal(keys[3], 64) * (axes > 1),
            ),
            (jax.random.normal(keys[1], (64, 64)) * (2 / 64) ** 0.5, jnp.zeros(64)),
            (jnp.zeros((64, actions)), jnp.zeros(actions)),
        ]
        zeros, draws = (
            jax.tree.map(jnp.zeros_like, theta),
            jax.random.uniform(keys[2], (steps, 2 + axes + settings.batch)),
        )
        carry = theta, theta, zeros, zeros, jnp.zeros((settings.buffer, 2 * axes + 3)), world.start(draws[-1, :axes]), 0
        (theta, *_), over = jax.lax.scan(step, carry, (jnp.arange(steps), draws))
        return theta, over.sum()

    return train
