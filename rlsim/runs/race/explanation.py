"""One racer's update in words and arithmetic, from the operands in its trace."""

from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.explanation import Explanation, Term, TermRole, TextTable, format_number
from rlsim.optimization.landscapes.descent import DescentLog
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.base import Terms
from rlsim.optimization.optimizers.catalogue import optimizer_named
from rlsim.runs.race.paths import RacePath

_SYMBOLS = {"beta": r"\beta", "beta1": r"\beta_1", "beta2": r"\beta_2"}  # any other parameter goes by its name


def explain(landscape: Landscape, lane: RacePath, choice: AlgorithmChoice, step: int) -> Explanation | None:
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
        f"{format_number(path.loss[step])}; it was {format_number(path.loss[step - 1])}.",
    )


def _pair(trace: DescentLog, step: int) -> str:
    return f"({format_number(trace.theta[step, 0])}, {format_number(trace.theta[step, 1])})"


def _terms(trace: DescentLog, choice: AlgorithmChoice, step: int, axes: tuple[str, str], axis: int) -> Terms:
    given = dict(choice.parameters) | {"lr": float(trace.lr[step])}  # which may follow a schedule
    terms = {name: Term(_SYMBOLS.get(name, rf"\mathrm{{{name}}}"), value) for name, value in given.items()}
    terms["t"] = Term("t", step)
    terms["g"] = Term("G", float(trace.gradient[step, axis]), TermRole.SOURCE)
    for name, symbol, role in (("theta", axes[axis], TermRole.UPDATED), ("m", "M", None), ("s", "S", None)):
        before, after = getattr(trace, name)[step - 1 : step + 1, axis].tolist()
        terms[name], terms[f"new_{name}"] = Term(symbol, before, role), Term(symbol, after, role)
    return terms


def _listing(trace: DescentLog, step: int, axes: tuple[str, str], keeps: str) -> TextTable:
    columns = {"G": trace.gradient} | {name: {"M": trace.m, "S": trace.s}[name] for name in keeps}
    rows = [(axis, *(format_number(column[step, i]) for column in columns.values())) for i, axis in enumerate(axes)]
    return TextTable(("θ", *columns), tuple(rows), current=0)
