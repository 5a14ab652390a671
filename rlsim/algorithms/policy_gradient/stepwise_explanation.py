"""A plain gradient step of the policy in words: on a table, on the weights of features, or in a network."""

from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np

from rlsim.algorithms.engine import Explanation, UpdateRecord
from rlsim.algorithms.features.vectors import pair_features
from rlsim.algorithms.linear.explanation import weights_before
from rlsim.algorithms.policy_gradient.estimators import Estimator, NetworkEstimator
from rlsim.algorithms.policy_gradient.model import evaluate_policy
from rlsim.algorithms.policy_gradient.parameters import PolicyParameters
from rlsim.algorithms.policy_gradient.softmax_policy import ActionPreferences, explain_actor
from rlsim.core.explanation import Equation, Term, TermRole, TextTable, format_number
from rlsim.core.phrases import count_phrase

_ROWS_LISTED, _MAX_SPELT_OUT = 64, 4

# The equation of one weight, the working that leads to it, a listing, and a sentence on the other weights.
_Worked = tuple[Equation, tuple[Equation, ...], TextTable | None, str]


def first_line(settings: PolicyParameters) -> str:
    if settings.is_table:
        return "H(s, a) ← 0; π is softmax(H)"
    return "π is softmax(network(s; θ))" if settings.has_network else "π is softmax(θ·x(s, a))"


def critic_line(settings: PolicyParameters) -> str:
    return "V(S) ← V(S) + β δ" if settings.is_table else "w ← w + β δ ∇V(S)"


def policy_line(settings: PolicyParameters) -> str:
    return "{0} ← {0} + ".format("H" if settings.is_table else "θ") + "α γ^{t} δ ∇ ln π(A | S)"


def explain_step(record: UpdateRecord, sentence: str, line: int, **more: Any) -> Explanation:
    return _explain(record.agent.extra, record, sentence, line, more)


@singledispatch
def _explain(model: Any, record: UpdateRecord, sentence: str, line: int, more: dict[str, Any]) -> Explanation:
    update, agent = record.update, record.agent
    terms = {
        "alpha": Term(r"\alpha", update.alpha),
        "weight": Term(r"\gamma^t", model.operands.weight),
        "advantage": Term(r"\delta", update.target, TermRole.SOURCE),
        "probability": Term(r"\pi(A \mid S)", model.operands.probability),
    }
    equation, working, listing, others = _one_weight(model.actor, record, terms)
    asked = agent._replace(probabilities=agent.probabilities.copy(), policy=np.empty_like(agent.policy))
    with np.errstate(all="ignore"):
        evaluate_policy(record.mdp.table, asked, int(update.state))
    before, after = format_number(model.operands.probability, 4), format_number(asked.policy[update.pair], 4)
    note = f"{others} The probability of {record.action(update.pair)} goes from {before} to {after}."
    shown: dict[str, Any] = {"listing": listing} | more | {"working": (*more["working"], *working), "note": note}
    if agent.progress.observed:  # a continuous world has no table for an entry to be in
        return replace(Explanation(sentence, line, equation, **shown), sources=())
    return record.explanation(sentence, line, equation, before=None, **shown)


@_explain.register
def _explain_table(
    tables: ActionPreferences, record: UpdateRecord, sentence: str, line: int, more: dict[str, Any]
) -> Explanation:
    return explain_actor(record, tables, sentence, line, **more)


@singledispatch
def _one_weight(actor: Estimator, record: UpdateRecord, terms: dict[str, Term]) -> _Worked:
    """∇ ln π(A | S) = x(S, A) − Σ π(b | S) x(S, b). The weight that it moves most is worked out."""
    agent, state, after = record.agent, int(record.update.state), actor.weights.first
    pairs = record.mdp.pairs(state)
    entries = [_entries(record, pair) for pair in pairs]
    touched = np.array(sorted(set().union(*entries)) or [0])
    x = np.array([[each.get(i, 0.0) for i in touched.tolist()] for each in entries])
    probabilities, taken = agent.probabilities[: len(pairs)], int(record.update.pair) - pairs[0]
    gradient = x[taken] - probabilities @ x
    change = terms["alpha"].value * terms["weight"].value * terms["advantage"].value * gradient
    before = weights_before(after[touched], change)
    listed = np.lexsort((-x[taken], -np.abs(gradient).round(12)))[:_ROWS_LISTED]
    k, number = listed[0], touched[listed[0]] + 1

    symbol, slope = rf"\theta_{{{number}}}", Term(rf"\nabla_{{{number}}} \ln \pi(A \mid S)", gradient[k])
    own = {"old": Term(symbol, before[k], TermRole.UPDATED), "slope": slope}
    result = Term(symbol, after[touched[k]], TermRole.UPDATED)
    equation = Equation(result, "$old + $alpha * $weight * $advantage * $slope", terms | own)
    parts = {"x": Term(f"x_{{{number}}}(S, A)", x[taken, k])}
    used = np.flatnonzero(x[:, k]).tolist()
    for b in used:
        parts |= {f"p{b}": Term(r"\pi(b \mid S)", probabilities[b]), f"x{b}": Term(f"x_{{{number}}}(S, b)", x[b, k])}
    template = " - ".join(["$x", *(f"$p{b} * $x{b}" for b in used)])
    working = (Equation(slope, template, parts, assigns=False),) if len(used) <= _MAX_SPELT_OUT else ()
    columns = np.array([x[taken], gradient, before, change]).T
    rows = tuple((str(touched[k] + 1), *map(format_number, columns[k].tolist())) for k in listed)
    listing = TextTable(("i", "x(S, A)", "∇ ln π", "θ", "change"), rows, 0)
    return equation, working, listing, f"This changes {count_phrase(int(np.count_nonzero(change)), 'weight')}."


@_one_weight.register
def _one_bias(actor: NetworkEstimator, record: UpdateRecord, terms: dict[str, Term]) -> _Worked:
    """The bias of the action's own output unit, which is where backpropagation begins."""
    biases = actor.weights.rest[-len(record.mdp.action_names) :]
    after = float(biases[record.mdp.action[record.update.pair]])
    change = terms["alpha"].value * terms["weight"].value * terms["advantage"].value * (1 - terms["probability"].value)
    old = Term("b_A", after - change if abs(after - change) > 1e-6 * abs(change) else 0.0, TermRole.UPDATED)
    result = Term("b_A", old.value + change, TermRole.UPDATED)
    equation = Equation(result, "$old + $alpha * $weight * $advantage * [1 - $probability]", terms | {"old": old})
    others = count_phrase(actor.weights.first.size + actor.weights.rest.size - 1, "other weight")
    return equation, (), None, f"This is the bias of the action's output. Backpropagation goes on to {others}."


def _entries(record: UpdateRecord, pair: int) -> dict[int, float]:
    """x(S, pair), by the number of each weight that it has a value for."""
    x = pair_features(record.agent, int(record.update.state), pair)
    return dict(zip((x.offset + x.indices.astype(int)).tolist(), x.values.tolist(), strict=True))
