"""One update in words and arithmetic. It formats the numbers that a kernel recorded, and computes nothing."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from string import Template


class TermRole(StrEnum):
    """The two colours that a formula shares with the canvas."""

    UPDATED = "updated"
    SOURCE = "source"


Colours = Mapping[TermRole, str]

_INDEX = re.compile(r"_\{(\d+)\}")


@dataclass(frozen=True)
class Term:
    """A number with its LaTeX symbol. Symbols are rlsim's own: users' names go in sentences and listings."""

    symbol: str
    value: float
    role: TermRole | None = None


@dataclass(frozen=True)
class Equation:
    """`result = template`, where the template is arithmetic on `$terms`.

    It may hold numbers, + - * / ^, ( ) and [ ], `max(a, b)`, `min(a, b)`, `exp(a)`, `log(a)` and `sqrt{a}`.
    Write a long exponent as `^{a}`.
    """

    result: Term
    template: str
    terms: Mapping[str, Term]
    assigns: bool = True  # shown with ← rather than =
    general: str = ""  # LaTeX for the right side in symbols, where the template spells out a sum

    def symbols(self, colours: Colours) -> str:
        """The rule as LaTeX. In `general`, `\\color{updated}` and `\\color{source}` take the two colours."""
        right = self.general or self._latex(lambda term, _: _coloured(term.symbol, term, colours), times=r"\,")
        for role in TermRole:
            right = right.replace(rf"\color{{{role}}}", rf"\color{{{colours[role]}}}" if role in colours else "")
        sign = r"\leftarrow" if self.assigns else "="
        return f"{_coloured(self.result.symbol, self.result, colours)} {sign} {right}"

    def symbols_for_any_index(self, colours: Colours) -> str:
        """The same with i for the number of a sweep or a weight, so that it holds still from update to update."""
        latex = self.symbols(colours)
        first = min(map(int, _INDEX.findall(latex)), default=0)
        return _INDEX.sub(lambda found: f"_{{i+{ahead}}}" if (ahead := int(found[1]) - first) else "_{i}", latex)

    def numbers(self, colours: Colours, digits: int = 3, hide_result: bool = False) -> str:
        """The same with this update's numbers, as LaTeX."""

        def typeset(term: Term, bracket: bool) -> str:
            text = with_powers_of_ten(format_number(term.value, digits).replace("−", "-"))
            bracket = bracket and (term.value < 0 or "times" in text)
            text = _coloured("{" + text.replace("∞", r"\infty ") + "}", term, colours)
            return f"({text})" if bracket else text

        result = _coloured("?", self.result, colours) if hide_result else typeset(self.result, False)
        right = self._latex(typeset, times=r" \times ")
        return f"{result} = {right}"

    def arithmetic(self, digits: int = 3) -> str:
        """The right side with this update's numbers, as plain text."""

        def plain(term: Term, bracket: bool) -> str:
            return (format_factor if bracket else format_number)(term.value, digits)

        return self._fill(self.template.translate(str.maketrans("*-{}", "×−()")).replace("sqrt", "√"), plain)

    def _latex(self, show: Callable[[Term, bool], str], times: str) -> str:
        template = re.sub(r"(?<![$\w])(max|min|exp|log|sqrt)\b", r"\\\1", self.template.replace(" * ", times))
        return self._fill(template, show)

    def _fill(self, template: str, show: Callable[[Term, bool], str]) -> str:
        def fill(match: re.Match[str]) -> str:
            leads = template[: match.start()].rstrip()[-1:] in "([{,"
            return show(self.terms[match["named"]], not leads or template[match.end() :].startswith("^"))

        return Template.pattern.sub(fill, template)


@dataclass(frozen=True)
class TableEntry:
    """A place in the tables: a state's value, or with `pair` one of its action values."""

    state: int
    pair: int | None = None


@dataclass(frozen=True)
class TextTable:
    """A small table of plain text beside the formula: an episode, a batch, a sum for each action."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    current: int | None = None


Point = tuple[float, float]


@dataclass(frozen=True)
class Sketch:
    """A small plot beside the formula: a function, with this update's point on it."""

    x_label: str
    y_label: str
    line: tuple[Point, ...]
    point: Point
    faint: tuple[Point, ...] = ()  # a second line, to compare it with
    ticks: tuple[float, ...] = ()  # the places along x that matter


@dataclass(frozen=True)
class Explanation:
    """One update. Its sentence, working and listing never state the result, which "predict first" hides."""

    sentence: str
    line: int  # of the algorithm's pseudocode
    equation: Equation | None = None  # the update itself; None for a move that updated nothing
    working: tuple[Equation, ...] = ()  # the equations that lead up to it
    updated: TableEntry | None = None
    before: float | None = None  # the value of `updated` before the update
    sources: tuple[TableEntry, ...] = ()
    marked: tuple[TableEntry, ...] = ()  # other entries to highlight: first visits, a sampled batch
    listing: TextTable | None = None
    sketch: Sketch | None = None  # it shows the result
    note: str = ""  # an aside, which may give the result away


def format_number(value: float, digits: int = 3) -> str:
    """A number for people: a true minus sign, `digits` decimals (or as many significant ones, if small), no padding."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    small_or_huge = 0 < abs(value) < 0.1 or abs(value) >= 1e9
    text = f"{value:.{digits}g}" if small_or_huge else f"{value + 0.0:.{digits}f}"
    if "." in text and "e" not in text:
        text = text.rstrip("0").rstrip(".")
    return text.replace("-", "−")


def format_factor(value: float, digits: int = 3) -> str:
    """A number that follows an operator, and so is in brackets if it is negative."""
    return f"({format_number(value, digits)})" if value < 0 else format_number(value, digits)


def distinguishing_digits(values: Collection[float], choices: range) -> int | None:
    """The smallest number of digits among `choices` at which the values all read differently."""
    return next(
        (each for each in choices if len({format_number(value, each) for value in values}) == len(values)), None
    )


def with_powers_of_ten(text: str) -> str:
    """A number as LaTeX, which has no `1e-08`."""
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)


def _coloured(latex: str, term: Term, colours: Colours) -> str:
    return rf"{{\color{{{colours[term.role]}}} {latex}}}" if term.role and term.role in colours else latex
