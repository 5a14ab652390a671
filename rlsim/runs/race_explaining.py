"""One racer's update in words and arithmetic, from the operands in its trace."""

from rlsim.core.algorithm import Choice
from rlsim.core.explanation import Explanation, Listing, Role, Term, number
from rlsim.optimization.catalogue import optimizer_named
from rlsim.optimization.descent import Trace
from rlsim.optimization.landscape import Landscape
from rlsim.optimization.optimizer import Terms
from rlsim.runs.race_paths import Lane

_SYMBOLS = {"beta": r"\beta", "beta1": r"\beta_1", "beta2": r"\beta_2"}  # any other parameter goes by its name


def explain(landscape: Landscape, lane: Lane, choice: Choice, step: int) -> Explanation | None:
    """The first parameter is worked in full. The second gets its last line, and the listing has all operands."""
    optimizer, path = optimizer_named(choice.algorithm.name), lane.path
    last_line = len(optimizer.pseudocode) - 1
    if step == 0:
        return None
    if step > path.steps:
        return Explanation(f"{lane.label} {path.outcome}.", last_line)
    *working, equation = optimizer.equations(_terms(path.trace, choice, step, landscape.axes, 0))
    *_, second = optimizer.equations(_terms(path.trace, choice, step, landscape.axes, 1))
    points = len(landscape.data.points) if landscape.data else 0
    batch = f" on {path.batch} of the {points} points" if path.batch < points else ""
    noise = ", with noise" if landscape.noise else ""
    return Explanation(
        f"{lane.label}, step {step}: G is the gradient at {_pair(path.trace, step - 1)}{batch}{noise}.",
        last_line,
        equation,
        (*working, second),
        before=equation.terms["theta"].value,
        listing=_listing(path.trace, step, landscape.axes, optimizer.keeps),
        note=f"Now at {_pair(path.trace, step)}, where the loss is "
        f"{number(path.loss[step])}; it was {number(path.loss[step - 1])}.",
    )


def _pair(trace: Trace, step: int) -> str:
    return f"({number(trace.theta[step, 0])}, {number(trace.theta[step, 1])})"


def _terms(trace: Trace, choice: Choice, step: int, axes: tuple[str, str], axis: int) -> Terms:
    given = dict(choice.parameters) | {"lr": float(trace.lr[step])}  # which may follow a schedule
    terms = {name: Term(_SYMBOLS.get(name, rf"\mathrm{{{name}}}"), value) for name, value in given.items()}
    terms["t"] = Term("t", step)
    terms["g"] = Term("G", float(trace.gradient[step, axis]), Role.SOURCE)
    for name, symbol, role in (("theta", axes[axis], Role.UPDATED), ("m", "M", None), ("s", "S", None)):
        before, after = getattr(trace, name)[step - 1 : step + 1, axis].tolist()
        terms[name], terms[f"new_{name}"] = Term(symbol, before, role), Term(symbol, after, role)
    return terms


def _listing(trace: Trace, step: int, axes: tuple[str, str], keeps: str) -> Listing:
    columns = {"G": trace.gradient} | {name: {"M": trace.m, "S": trace.s}[name] for name in keeps}
    rows = [(axis, *(number(column[step, i]) for column in columns.values())) for i, axis in enumerate(axes)]
    return Listing(("θ", *columns), tuple(rows), current=0)
