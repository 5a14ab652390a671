"""What the scenes of "From policy gradients to RLHF" say, and the scenes on text in "Markov decision processes"."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from rlsim.drawing.text.painter import methods_of
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.frontier import aligned, frontier, kl_and_reward, response_shares, true_rewards
from tests.lessons.claims import About, check


def reward(seen):
    return kl_and_reward(seen.mdp, seen.tables.policy)[1]


def kl(seen):
    return kl_and_reward(seen.mdp, seen.tables.policy)[0]


def gap_closed(seen, divergence, earned):
    before = response_shares(seen.mdp) @ true_rewards(seen.mdp)
    return (earned - seen.setup.kl * divergence - before) / (seen.setup.reference().start_value - before)


def closes_the_gap(seen):
    assert gap_closed(seen, kl(seen), reward(seen)) > 0.9
    return 0.9


def likeliest(seen):
    return seen.mdp.responses.text(response_shares(seen.mdp, seen.tables.policy).argmax())


def learned_frontier(seen):
    return frontier(seen.mdp, seen.snapshot.extra.rewards)


@check("The best policy can be random")
def _(played):
    mdp = played[0].mdp
    is_right = mdp.action == mdp.action_names.index("right")

    def moves(right):
        return -evaluate(mdp, np.where(is_right, right, 1 - right)).start_value

    best = minimize_scalar(moves, bounds=(0.1, 0.9))
    assert moves(1.0) == np.inf
    return About(best.x), best.fun


@check("A policy that writes")
def _(played):
    seen = played[0]
    superb = seen.mdp.reference[seen.pair("the film was good and", "superb")]
    return len(seen.world.corpus), superb, len(seen.mdp.responses)


@check("REINFORCE chases the reward")
def _(played):
    end = played[-1]
    assert np.sort(response_shares(end.mdp, end.tables.policy))[-len(end.world.prompts) :].sum() > 0.9
    assert reward(end) > 0.95 * end.exact.start_value
    return end.world.repeat_penalty, end.counts.episodes, end.exact.start_value


@check("The KL penalty")
def _(played):
    return [number for seen in (played[0], played[-1]) for number in (seen.setup.kl, reward(seen), kl(seen))]


@check("PPO: learn from a rollout")
def _(played):
    assert played[0].snapshot.explanation.listing
    assert played[1].snapshot.explanation.sketch
    assert played[1].counts.steps == played[0].counts.steps
    return played[0].parameters.clip_range, played[-1].counts.steps, closes_the_gap(played[-1])


@check("GRPO: compare a group")
def _(played):
    assert played[0].parameters.penalty == "reward"
    closes_the_gap(played[-1])
    return (len(played[0].snapshot.explanation.listing.rows),)


@check("Be the judge")
@check("Which response is better?")
def _(played):
    assert played[0].parameters.queries == played[-1].counts.steps == 0
    assert len(played.boards()) == 2
    assert played[-1].setup.kl > 0
    return ()


@check("A weight for each word")
def _(played):
    seen = played[0]
    responses, feedback = seen.mdp.responses, seen.snapshot.extra
    word = responses.vocabulary.index("and")
    assert "and" not in seen.world.scores
    assert feedback.weights[word] < -0.5
    shares, has_and = response_shares(seen.mdp), (responses.words == word).any(axis=1)
    with_and, without = (np.average(responses.repeats[part], weights=shares[part]) for part in (has_and, ~has_and))
    assert with_and > 2 * without
    return (feedback.log.simulated_count,)


@check("Over-optimisation")
def _(played):
    moments = played[0], played[1], played[-1]
    learned = [response_shares(each.mdp, each.tables.policy) @ each.snapshot.extra.rewards for each in moments]
    assert learned == sorted(learned)
    assert likeliest(played[-1]).count("superb") > 1
    return [number for each in moments for number in (each.setup.kl, reward(each))]


@check("More judgements, or better features")
def _(played):
    few, many, better = played[0], played[1], played[-1]
    assert reward(few) < response_shares(few.mdp) @ true_rewards(few.mdp)
    assert learned_frontier(many).true_reward[-1] < reward(many) - 1
    curve, best = learned_frontier(better), frontier(better.mdp, true_rewards(better.mdp))
    assert curve.true_reward == pytest.approx(np.interp(curve.kl, best.kl, best.reward), abs=0.05)
    assert better.counts.steps == many.counts.steps
    return few.counts.steps, few.setup.kl, reward(few), many.counts.steps, reward(many), reward(better)


@check("DPO: no reward model")
def _(played):
    end = played[-1]
    errors = aligned(end.mdp, end.snapshot.extra.rewards) - true_rewards(end.mdp)
    assert np.sqrt(response_shares(end.mdp) @ errors**2) < 0.15
    return end.snapshot.extra.log.count, closes_the_gap(end)


@check("Every method on one plot")
def _(played):
    seen = played[0]
    paths = methods_of(seen.board).paths()
    assert list(paths) == ["PPO", "GRPO", "DPO"]
    for path in paths.values():
        assert path.kl[0] == pytest.approx(0, abs=1e-6)
        assert gap_closed(seen, path.kl[-1], path.reward[-1]) > 0.9
    return (seen.setup.kl,)


@check("Fine-tuning on a reward model")
def _(played):
    tuned, further = played[0], played[-1]
    assert likeliest(further).count("superb") > 1
    return tuned.counts.steps, response_shares(tuned.mdp) @ true_rewards(tuned.mdp), reward(tuned), reward(further)
