"""Every gradient against finite differences. The rules run as plain Python, and networks in 64 bits."""

from dataclasses import replace

import numpy as np
import pytest

from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.engine.network_setup import NetworkShape
from rlsim.algorithms.policy_gradient.rollout import batch_bounds
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.numerics.nested_arrays import row
from rlsim.runs.policy_gradient.batch import PolicyBatch
from rlsim.runs.tabular.run_batch import UNWATCHED, LogSizes
from tests.running import setup

GRID = builtin("four-by-three").changed(gamma=0.9)
FORMS = {
    "tiles": (GRID, "features=tiles,tilings=2,tiles=1"),
    "typed for each action": ("short-corridor", "features=world"),
    "network": (GRID, "features=scaled,hidden=5x4"),
    "network on one-hot": ("football", "hidden=4"),
}
TABLE = {"table": ("football", "features=one-hot")}


@pytest.fixture(autouse=True)
def double_precision(monkeypatch):
    usual = NetworkShape.of
    monkeypatch.setattr(NetworkShape, "of", lambda *given: replace(usual(*given), real=float))


def started(subject, algorithm, **options):
    """With random weights, since a policy that is uniform hides mistakes."""
    batch = PolicyBatch(setup(subject, algorithm, max_episode_steps=6, **options), np.zeros(1, int), LogSizes())
    agent, random = row(batch.run_state.agent, 0), np.random.default_rng(0)
    for estimator in filter(None, (agent.extra.actor, agent.extra.critic)):
        for part in estimator.weights:
            part[:] = random.normal(0.1, 0.5, part.shape)
    return batch, agent


def advance(batch, ticks):
    with np.errstate(over="ignore"):
        arguments = batch.mdp.table, batch.config, batch.run_state, RunLimit(ticks=ticks), LoopOptions()
        batch.learner.loop.py_func(*arguments, UNWATCHED, batch.stops)


def flat(weights):
    return np.concatenate([part.ravel() for part in weights])


def differences(batch, estimator, at, measure):
    """The gradient of `measure()` at the weights `at`. It reads the tables, which `refresh` fills without any rule."""

    def measured(weights):
        first, rest = estimator.weights
        first[:], rest[:] = weights[: first.size].reshape(first.shape), weights[first.size :]
        batch.refresh()
        return measure()

    gradient = np.array([(measured(at + nudge) - measured(at - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(at))])
    assert np.abs(gradient).max() > 1e-3
    return gradient


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["reinforce", "actor-critic"])
def test_a_plain_step_follows_the_gradients_of_ln_pi_and_of_v(name, form):
    subject, keys = FORMS[form]
    batch, agent = started(subject, f"{name}:alpha=0.01,value_alpha=0.02,{keys}")
    actor, critic, last = agent.extra.actor, agent.extra.critic, agent.last_update
    while last.tick < 2 or not agent.progress.updates_due + agent.progress.time:
        advance(batch, agent.progress.ticks + 1)
    theta, w = flat(actor.weights), flat(critic.weights)
    advance(batch, agent.progress.ticks + 1)
    assert last.tick == agent.progress.ticks
    actor_change, critic_change = flat(actor.weights) - theta, flat(critic.weights) - w
    log_gradient = differences(batch, actor, theta, lambda: np.log(agent.policy[last.pair]))
    assert actor_change == pytest.approx(0.01 * agent.extra.operands.weight * last.target * log_gradient, abs=1e-8)
    value_gradient = differences(batch, critic, w, lambda: agent.values[last.state])
    assert critic_change == pytest.approx(0.02 * last.target * value_gradient, abs=1e-8)


@pytest.mark.parametrize("form", FORMS | TABLE)
@pytest.mark.parametrize(
    "text",
    [
        "ppo:rollout=24,batch=12,kl=0.3,entropy=0.1,clip_range=0.05,value_lr=0.01",
        "ppo:rollout=24,batch=12,entropy=0,clip_range=0,value_lr=0.01",
        "grpo:group=6,batch=12,kl=0.3,entropy=0,clip_range=0.05,penalty=loss",
    ],
)
def test_a_batch_descends_the_gradient_of_its_loss(text, form):
    subject, keys = (FORMS | TABLE)[form]
    batch, agent = started(subject, f"{text},lr=0.05,{keys}")
    model, settings, mdp = agent.extra, batch.settings, batch.mdp
    while model.own.counts.updates < 5:
        advance(batch, agent.progress.ticks + 1)
    theta, w = flat(model.actor.weights), flat(model.critic.weights) if model.critic else None
    advance(batch, agent.progress.ticks + 1)
    numbers = model.own.order[slice(*batch_bounds(model.own.counts, 5))]
    samples, reach = model.own.samples[numbers], settings.clip_range or np.inf

    def loss():
        chances = agent.policy[samples.pair]
        ratio, entropy = chances / samples.old_probability, -mdp.per_state(np.add, agent.policy * np.log(agent.policy))
        gain = np.minimum(ratio * samples.advantage, ratio.clip(1 - reach, 1 + reach) * samples.advantage)
        drift = 1 / mdp.action_counts[samples.state] / chances
        kl = settings.kl * (drift - np.log(drift) - 1) if "penalty=loss" in text else 0
        return -np.mean(gain + settings.entropy * entropy[samples.state] - kl)

    assert flat(model.actor.training.gradient) == pytest.approx(differences(batch, model.actor, theta, loss), abs=1e-7)
    if model.critic:
        targets = model.own.details[numbers].value + model.own.details[numbers].advantage
        found = differences(batch, model.critic, w, lambda: np.mean((agent.values[samples.state] - targets) ** 2) / 2)
        assert flat(model.critic.training.gradient) == pytest.approx(found, abs=1e-6)


@pytest.mark.parametrize("form", FORMS | TABLE)
def test_gae_is_the_discounted_sum_of_errors_within_an_episode(form):
    subject, keys = (FORMS | TABLE)[form]
    batch, agent = started(subject, f"ppo:rollout=20,batch=8,lambda=0.7,kl=0.3,{keys}")
    batch.refresh()
    values, policy, mdp = agent.values.copy(), agent.policy.copy(), batch.mdp
    advance(batch, 20)
    steps = agent.extra.own.samples
    rewards = steps.reward - 0.3 * np.log(policy[steps.pair] * mdp.action_counts[steps.state])
    errors = rewards + mdp.gamma * values[steps.next_state] * ~steps.terminated - values[steps.state]
    episode = np.cumsum(steps.is_last) - steps.is_last
    assert episode[-1] > 1
    sums = np.array(
        [
            sum((0.7 * mdp.gamma) ** (k - t) * errors[k] for k in range(t, 20) if episode[k] == episode[t])
            for t in range(20)
        ]
    )
    assert agent.extra.own.details.advantage == pytest.approx(sums)
    assert steps.advantage == pytest.approx((sums - sums.mean()) / sums.std())


def test_a_group_shares_its_start_and_is_judged_against_its_mean():
    batch, agent = started("film-reviews", "grpo:kl=0.5,epochs=1,lr=0")
    batch.refresh()
    log_ratio, starts = np.log(agent.policy / batch.mdp.reference), set()
    for group in range(1, 9):
        while agent.extra.own.counts.rounds < group:
            advance(batch, agent.progress.ticks + 1)
        steps = agent.extra.own.samples[: agent.extra.own.counts.length]
        responses = np.split(steps, np.flatnonzero(steps.is_last)[:-1] + 1)
        [start] = {int(each.state[0]) for each in responses}
        totals = np.array([(each.reward - 0.5 * log_ratio[each.pair]).sum() for each in responses])
        expected = np.repeat((totals - totals.mean()) / totals.std(), list(map(len, responses)))
        assert (len(responses), steps.advantage.tolist()) == (8, pytest.approx(expected))
        starts.add(start)
    assert len(starts) == 2
