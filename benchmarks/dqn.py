"""DQN against a fully jitted JAX DQN: the same grid, network, batch, schedules and an update at every step.

The peer is timed with both a one-hot product and a row lookup as its first layer, and the faster counts. Times are the
least of several tries, in processor time, with compiling apart. Pin it to one core: `taskset -c 0 python ...`.
"""

import time

import jax
import jax.numpy as jnp
import numpy as np

import rlsim
from rlsim.algorithms.deep.dqn import Parameters
from rlsim.files.library import builtin
from rlsim.mdp.evaluate import evaluate
from rlsim.numerics.schedules import parse

STEPS, TRIES, USUAL = 50_000, 3, Parameters()


def dense(mdp):
    """The table as arrays [state, action, outcome]."""
    table = mdp.table
    pair = np.repeat(np.arange(mdp.pair_count), np.diff(table.first_outcome))
    place = mdp.state_of[pair], mdp.action[pair], np.arange(len(pair)) - table.first_outcome[pair]
    arrays = []
    for column in table.probability, table.next_state.astype(int), table.reward, table.ends:
        arrays.append(np.zeros((mdp.state_count, len(mdp.action_names), place[2].max() + 1), column.dtype))
        arrays[-1][place] = column
    return [jnp.asarray(each) for each in (arrays[0].cumsum(axis=2), *arrays[1:])]


def peer(mdp, lookup):
    cumulative, next_states, rewards, ends = dense(mdp)
    states, actions, start = mdp.state_count, len(mdp.action_names), int(mdp.start.argmax())
    _, first_lr, last_lr, span = parse(USUAL.lr)

    def q(theta, state):
        (first, bias), *later = theta
        signal = (first[state] if lookup else jax.nn.one_hot(state, states) @ first) + bias
        for matrix, bias in later:
            signal = jax.nn.relu(signal) @ matrix + bias
        return signal

    def loss(theta, frozen, batch):
        state, action, arrival = (batch[:, column].astype(int) for column in range(3))
        target = batch[:, 3] + mdp.gamma * (1 - batch[:, 4]) * q(frozen, arrival).max(axis=1)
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
        zeros, draws = jax.tree.map(jnp.zeros_like, theta), jax.random.uniform(keys[2], (STEPS, 3 + USUAL.batch))
        carry = theta, theta, zeros, zeros, jnp.zeros((USUAL.buffer, 5)), start
        (theta, *_), _ = jax.lax.scan(step, carry, (jnp.arange(STEPS), draws))
        return q(theta, jnp.arange(states)).argmax(axis=1)

    return lambda: np.asarray(train(jax.random.key(0)))


def timed(work):
    answer, seconds = work(), []
    for _ in range(TRIES):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return STEPS / min(seconds), answer


def main():
    for name in "cliff-walking", "four-by-three", "frozen-lake-8x8":
        mdp = builtin(name).compile()
        ours, result = timed(lambda name=name: rlsim.run(name, "dqn", steps=STEPS))
        theirs, chosen = max((timed(peer(mdp, lookup)) for lookup in (False, True)), key=lambda each: each[0])
        verdict = rlsim.evaluate(name, result.policy)
        their_value = evaluate(mdp, (chosen[mdp.state_of] == mdp.action).astype(float)).start_value
        print(
            f"{name}: rlsim {ours:,.0f} steps/s, JAX {theirs:,.0f}, ratio {ours / theirs:.2f}. Start values: "
            f"rlsim {verdict.start_value:.3f}, JAX {their_value:.3f}, optimal {verdict.optimal_start_value:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
