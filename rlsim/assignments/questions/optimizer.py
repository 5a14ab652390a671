"""The first steps of an optimizer down a loss of two parameters."""

from typing import cast

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.assignments.questions.question import (
    EntryPath,
    Numbers,
    Question,
    QuestionContext,
    given_number,
    number_entries,
    text_table,
)
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.errors import InputError, error_location
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Capability
from rlsim.optimization.formulas.latex import to_latex
from rlsim.optimization.formulas.parser import parse_formula
from rlsim.optimization.landscapes.descent import DescentPath, descend, step_streams
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.catalogue import optimizer_named, optimizer_settings
from rlsim.runs.race.learning_rate_search import racer_text
from rlsim.runs.race.paths import start_of
from rlsim.runs.race.run import update_terms

_LEARNING_RATE = 0.1  # on a drawn loss, unless another is given
# For each optimizer, others that it is confused with.
_CONFUSED = {
    "momentum": ("sgd", "momentum-two-gradients", "nesterov"),
    "momentum-two-gradients": ("sgd", "momentum"),
    "nesterov": ("sgd", "momentum"),
    "adagrad": ("sgd", "rmsprop"),
    "rmsprop": ("sgd", "adagrad"),
    "adam": ("sgd",),
}


def optimizer_question(context: QuestionContext) -> Question:
    steps, landscape = context.assignment.optimizer_steps, _landscape(context)
    choice = _choice(context, landscape)
    optimizer, parameters = optimizer_named(choice.algorithm.name), dict(choice.parameters)
    path = _path(landscape, optimizer.name, parameters, steps)
    if path.steps < steps:
        raise InputError(
            f"{choice.text} {path.outcome}. Give it a smaller learning rate, as in {optimizer.name}:lr=0.01."
        )
    working: dict[EntryPath, list[str]] = {}
    for step in range(1, steps + 1):
        for axis, name in enumerate("xy"):
            equations = optimizer.equations(update_terms(path.trace, choice, step, ("x", "y"), axis))
            lines = [f"∂L/∂{name} = {context.number(path.trace.gradient[step, axis])}"]
            for equation in equations:
                symbol = equation.result.symbol.replace(r"\hat{", "corrected ").rstrip("}")
                lines.append(
                    f"{symbol} = {equation.arithmetic(context.digits + 1)} = {context.number(equation.result.value)}"
                )
            working[f"{name}{step}",] = lines
    uphill = landscape.changed(formula=f"-({landscape.formula})")
    mistakes = {"a step up the gradient, in place of down": _places(_path(uphill, optimizer.name, parameters, steps))}
    for name in _CONFUSED.get(optimizer.name, ()):
        other = optimizer_named(name)
        shared = {key: value for key, value in parameters.items() if key in other.parameters.model_fields}
        mistakes[f"the rule of {other.title} in place of {optimizer.title}"] = _places(
            _path(landscape, name, shared, steps)
        )
    if optimizer.name == "adam":
        mistakes["no bias correction"] = _uncorrected_adam(landscape, path, parameters)
    x, y = map(given_number, path.trace.theta[0])
    knobs = [(knob.symbol, parameters[name]) for name, _, knob in choice.parameters.knobs() if name != "batch"]
    settings = ", ".join(f"{symbol}\u00a0=\u00a0{v if isinstance(v, str) else given_number(v)}" for symbol, v in knobs)
    first, _, _, *update = (line.strip().replace("^{t}", "ᵗ") for line in choice.pseudocode)
    rule = first, "\n".join(["∇L ← the gradient at θ", *update])
    return Question(
        f"{optimizer.title}: {count_phrase(steps, 'step')}",
        f"Minimize this loss from θ\u00a0=\u00a0(x,\u00a0y)\u00a0=\u00a0({x},\u00a0{y}), with {settings}. "
        "Hand in both parameters after each step: x1 is x after step 1.",
        number_entries("{}", _places(path), working, mistakes),
        [f"L(x, y) = {to_latex(parse_formula(landscape.formula).tree)}"],
        [text_table(("At first", "Then at each step t = 1, 2, …"), [rule])],
    )


def _landscape(context: QuestionContext) -> Landscape:
    """The landscape that the sheet is about, or for a world a small bowl that is drawn from the seed."""
    random = context.random
    if not context.problem.subject.has(Capability.LOSS):
        across, along = random.sample((0.5, 1.5, 2, 3, 4), 2)
        start = [random.choice((-1, 1)) * random.randint(2, 8) / 2 for _ in "xy"]
        return Landscape.checked({"formula": f"{across}*x^2 + {along}*y^2 {random.choice('+-')} x*y", "start": start})
    landscape = cast(Landscape, context.problem.subject)
    if landscape.hills or landscape.data:
        raise InputError("a worksheet's landscape must be a formula alone, with no hills or data points.")
    start = start_of(landscape, context.assignment.seed).round(2).tolist()
    return landscape.changed(start=start, noise=0, stop_on="steps")


def _choice(context: QuestionContext, landscape: Landscape) -> AlgorithmChoice:
    """The optimizer, with a learning rate that suits the loss unless one is given."""
    with error_location("optimizer"):
        choice = choose(context.assignment.optimizer)
        name = optimizer_named(choice.algorithm.name).name
    if "lr" in choice.parameters.model_fields_set:
        return choice
    own = context.problem.subject.has(Capability.LOSS)
    return choice.changed(lr=dict(choose(racer_text(landscape, name)).parameters)["lr"] if own else _LEARNING_RATE)


def _path(landscape: Landscape, name: str, parameters: dict[str, float], steps: int) -> DescentPath:
    return descend(landscape, optimizer_settings(name, **parameters), start_of(landscape, 0), step_streams(0, steps))


def _places(path: DescentPath) -> Numbers:
    return _named(path.trace.theta[1:].tolist())


def _named(points: list[list[float]]) -> Numbers:
    return {
        (f"{name}{t}",): value for t, point in enumerate(points, 1) for name, value in zip("xy", point, strict=True)
    }


def _uncorrected_adam(landscape: Landscape, path: DescentPath, parameters: dict[str, float]) -> Numbers:
    loss, beta1, beta2 = LandscapeLoss.of(landscape), parameters["beta1"], parameters["beta2"]
    theta, m, s, points = path.trace.theta[0], np.zeros(2), np.zeros(2), []
    for lr in path.trace.lr[1:]:
        gradient = loss.at(theta)[1]
        m, s = beta1 * m + (1 - beta1) * gradient, beta2 * s + (1 - beta2) * gradient**2
        theta = theta - lr * m / (np.sqrt(s) + parameters["eps"])
        points.append(theta.tolist())
    return _named(points)
