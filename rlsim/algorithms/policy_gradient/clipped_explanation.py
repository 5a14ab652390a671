"""The steps of PPO and GRPO in words: the advantages, and then the ratio and the clipped objective of one sample."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlsim.algorithms.engine import Explanation, UpdateRecord
from rlsim.algorithms.policy_gradient.clipped_objective import clipped, objective, ratio_of
from rlsim.algorithms.policy_gradient.rollout import batch_bounds
from rlsim.core.algorithm import SettingsText
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Sketch, TableEntry, Term, TermRole, TextTable, format_number
from rlsim.core.phrases import count_phrase

_ROWS_LISTED, _TERMS_SPELT_OUT, _ACTIONS_NAMED = 40, 3, 12
_ADVANTAGE = r"\hat{A}"


def batch_lines() -> tuple[SettingsText, ...]:
    """The pseudocode of the epochs."""

    def gain(settings: Any) -> str:
        term = "min(r Â, clip(r, 1 ± ε) Â)" if settings.clip_range else "r Â"
        penalty = " − β KL" if settings.kl and getattr(settings, "penalty", "") == "loss" else ""
        has_bonus = settings.kl if settings.entropy == "auto" else settings.entropy
        return f"    L ← {term}{penalty}{' + c H(π)' if has_bonus else ''}"

    return (
        "  For $epochs epochs, in batches of $batch:",
        "    r ← π(A | S) / π_{old}(A | S)",
        gain,
        "    Actor: $optimizer step up mean L",
    )


def explain_estimates(record: UpdateRecord, line: int) -> Explanation:
    """GAE at the rollout's first step, a term at a time."""
    (samples, _, estimates, counts), settings = record.agent.extra.own, record.agent.settings
    length = int(np.argmax(np.append(samples.is_last[:-1], True))) + 1  # as far as its episode goes in this rollout
    spelt, decay = min(length, _TERMS_SPELT_OUT), settings.gamma * settings.lambda_
    errors = [_error(record, time) for time in range(spelt)]
    terms = {f"t{time}": error.result for time, error in enumerate(errors)}
    if length > spelt:
        terms[f"t{spelt}"] = Term(f"{_ADVANTAGE}_{spelt}", estimates[spelt].advantage)
    factors = ["", "$decay * ", *(f"$decay^{power} * " for power in range(2, len(terms)))]
    template = " + ".join(f"{factor}${name}" for factor, name in zip(factors, terms, strict=False))
    result = Term(f"{_ADVANTAGE}_0", estimates[0].advantage, TermRole.UPDATED)
    equation = Equation(result, template, terms | {"decay": Term(r"(\gamma\lambda)", decay)}, assigns=False)

    listed = range(min(length, _ROWS_LISTED))
    rows = tuple(
        (
            str(time),
            *_names(record, samples[time]),
            *_numbers([samples[time].reward, estimates[time].delta, decay**time * estimates[time].delta]),
        )
        for time in listed
    )
    sentence = (
        f"The rollout of {count_phrase(len(samples), 'step')} is over. "
        f"The advantage of its first step has {count_phrase(length, 'term')}."
    )
    mean, deviation = _numbers([counts.centre, counts.deviation])
    note = f"The advantages are then normalized, by their mean {mean} and deviation {deviation}."
    return _about_sample(
        record,
        sentence,
        line,
        equation,
        working=tuple(errors),
        listing=TextTable(("t", "S", "A", "R", "δ", "(γλ)ᵗ δ"), rows, 0),
        marked=_entries(samples[: len(listed)]),
        note=note if settings.normalize else "",
    )


def explain_group(record: UpdateRecord, line: int) -> Explanation:
    """The advantage of the group's best response, beside those of the rest."""
    samples, _, responses, counts = record.agent.extra.own
    ends, best = responses.end.tolist(), int(np.argmax(responses.advantage))
    steps = [samples[first:end] for first, end in zip([0, *ends], ends, strict=False)]
    has_penalty, shown = bool(responses.penalty.round(12).any()), responses[best]
    total = Term(f"G_{{{best + 1}}}", shown.reward - shown.penalty, TermRole.SOURCE)
    terms = {"total": total, "mean": Term(r"\bar{G}", counts.centre), "deviation": Term(r"\sigma", counts.deviation)}
    result = Term(f"{_ADVANTAGE}_{{{best + 1}}}", shown.advantage, TermRole.UPDATED)
    parts = {"reward": Term("R", shown.reward), "penalty": Term(r"\beta \log(\pi / \pi_{ref})", shown.penalty)}
    columns = {"return": responses.reward} | ({"KL penalty": responses.penalty} if has_penalty else {})
    numbers = np.array([*columns.values(), responses.advantage]).T.tolist()
    rows = tuple((str(i + 1), _actions(record, steps[i]), *_numbers(row)) for i, row in enumerate(numbers))
    is_level = not responses.advantage.round(9).any()
    return _about_sample(
        record,
        f"The group has {len(ends)} episodes from {record.name(samples[0].state)}. Number {best + 1} did best.",
        line,
        Equation(result, "($total - $mean) / $deviation", terms, assigns=False),
        working=(Equation(total, "$reward - $penalty", parts, assigns=False),) if has_penalty else (),
        listing=TextTable(("i", "actions", *columns, "Â"), rows, best),
        marked=_entries(steps[best][:_ROWS_LISTED]),
        note="They all did as well, so there is nothing to learn." if is_level else "Each of its steps gets this Â.",
    )


def explain_batch(record: UpdateRecord, line: int, more: str = "") -> Explanation:
    """The sample of the batch whose probability has strayed furthest from that with which it was taken."""
    agent, (samples, order, _, counts) = record.agent, record.agent.extra.own
    batch = order[slice(*batch_bounds(counts, counts.updates - 1))]
    sample, clip_range = samples[counts.shown], agent.settings.clip_range
    epoch, place = divmod(int(counts.updates) - 2, int(counts.batches))
    ratio, advantage = ratio_of(sample), float(sample.advantage)
    terms = {
        "ratio": Term("r", ratio, TermRole.SOURCE),
        "advantage": Term(_ADVANTAGE, advantage),
        "clipped": Term(r"\mathrm{clip}(r)", clipped(ratio, clip_range)),
        "new": Term(r"\pi(A \mid S)", sample.probability),
        "old": Term(r"\pi_{old}(A \mid S)", sample.old_probability),
    }
    gain = Term("L", objective(ratio, advantage, clip_range), TermRole.UPDATED)
    template = "min($ratio * $advantage, $clipped * $advantage)" if clip_range else "$ratio * $advantage"
    working = (Equation(terms["ratio"], "$new / $old", terms, assigns=False),) if sample.old_probability else ()
    stopped = sum(_is_clipped(each, clip_range) for each in samples[batch])
    sentence = (
        f"Epoch {epoch + 1} of {agent.settings.epochs}, batch {place + 1} of {counts.batches}. Of its "
        f"{count_phrase(len(batch), 'sample')}, {record.name(sample.state, sample.pair)} has the ratio furthest from 1."
    )
    share = f" Clipped: {stopped} of {len(batch)}." if clip_range else ""
    return _about_sample(
        record,
        sentence,
        line,
        Equation(gain, template, terms, assigns=False),
        working=working,
        sketch=_objective_sketch(ratio, advantage, clip_range),
        marked=_entries(samples[batch[:_ROWS_LISTED]]),
        note=f"{_verdict(sample, clip_range)}{share}{more}",
    )


def _about_sample(record: UpdateRecord, sentence: str, line: int, equation: Equation, **more: Any) -> Explanation:
    """No entry of a table is the result, so the sample is pointed at as a source. A continuous world has no entries."""
    places = {"marked": ()} if record.agent.progress.observed else {"sources": (record.updated,)}
    return Explanation(sentence, line, equation, **more | places)


def _objective_sketch(ratio: float, advantage: float, clip_range: float) -> Sketch:
    end = max(2.0, 1.1 * ratio)
    corners = [edge for edge in (1 - clip_range, 1 + clip_range) if clip_range and 0 < edge < end]
    line = tuple((r, objective(r, advantage, clip_range)) for r in (0.0, *corners, end))
    faint = ((0.0, 0.0), (end, end * advantage)) if corners else ()
    return Sketch("ratio r", "L", line, (ratio, objective(ratio, advantage, clip_range)), faint, (*corners,) or (1.0,))


def _verdict(sample: Record, clip_range: float) -> str:
    if _is_clipped(sample, clip_range):
        return "It has moved far enough: L is flat here, so it gives no gradient."
    if sample.advantage == 0:
        return "Its advantage is 0, so it gives no gradient."
    return f"Its gradient makes the action {'more' if sample.advantage > 0 else 'less'} likely."


def _is_clipped(sample: Record, clip_range: float) -> bool:
    ratio = ratio_of(sample)
    return bool(objective(ratio, sample.advantage, clip_range) < ratio * sample.advantage)


def _error(record: UpdateRecord, time: int) -> Equation:
    sample, estimate = record.agent.extra.own.samples[time], record.agent.extra.own.details[time]
    terms = {
        "reward": Term(record.reward.symbol, sample.reward),
        "penalty": Term(r"\beta \log(\pi / \pi_{ref})", estimate.penalty),
        "gamma": record.gamma,
        "next_value": Term("V(S')", estimate.next_value),
        "value": Term("V(S)", estimate.value),
    }
    template = f"$reward{' - $penalty' if estimate.penalty else ''} + $gamma * $next_value - $value"
    return Equation(Term(rf"\delta_{time}", estimate.delta, TermRole.SOURCE), template, terms, assigns=False)


def _names(record: UpdateRecord, sample: Record) -> tuple[str, str]:
    return record.mdp.states[int(sample.state)], record.mdp.action_name(int(sample.pair))


def _actions(record: UpdateRecord, steps: Record) -> str:
    named = " ".join(record.mdp.action_name(pair) for pair in steps.pair[:_ACTIONS_NAMED].tolist())
    return named if len(steps) <= _ACTIONS_NAMED else f"{named} … ({len(steps):,} steps)"


def _numbers(values: Iterable[float]) -> list[str]:
    return [format_number(round(value, 12)) for value in values]


def _entries(samples: Record) -> tuple[TableEntry, ...]:
    return tuple(dict.fromkeys(map(TableEntry, samples.state.tolist(), samples.pair.tolist())))
