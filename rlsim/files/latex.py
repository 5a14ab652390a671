"""A table as LaTeX. Names stay text: every character that LaTeX would act on is escaped."""

from collections.abc import Iterable, Sequence

from rlsim.files.cells import Cell, cell_text

_WORDS = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
# pdfLaTeX knows accented letters, but none of these.
_SYMBOLS = {
    **{"−": "-", "∞": r"\infty", "±": r"\pm", "×": r"\times", "·": r"\cdot", "′": "{}'", "√": r"\surd"},
    **{"≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "Σ": r"\Sigma", "Δ": r"\Delta", "ε": r"\varepsilon"},
    **{"α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "θ": r"\theta", "λ": r"\lambda", "π": r"\pi"},
    **{"↑": r"\uparrow", "→": r"\rightarrow", "↓": r"\downarrow", "←": r"\leftarrow"},
    **{"↗": r"\nearrow", "↘": r"\searrow", "↙": r"\swarrow", "↖": r"\nwarrow"},
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after a line's end, they would be options to it
    | {character: f"\\text{word}{{}}" for character, word in _WORDS.items()}
    | {character: f"${symbol}$" for character, symbol in _SYMBOLS.items()}
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


def latex_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """A `tabular` that needs no package, with numbers to four decimals and set to the right."""
    body = list(rows)
    numeric = [any(type(row[index]) in (int, float) for row in body) for index in range(len(columns))]
    aligned = "".join("r" if each else "l" for each in numeric)
    lines = [f"\\begin{{tabular}}{{{aligned}}}", r"\hline", _line(columns), r"\hline", *map(_line, body), r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _line(cells: Sequence[Cell]) -> str:
    return " & ".join(cell_text(cell).translate(_ESCAPES) for cell in cells) + r" \\"
