"""Text, formulas and tables as HTML. Everything on a page passes through here, so users' text stays text."""

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from rlsim.core.explanation import TextTable
from rlsim.drawing.primitives.math_text import FORMULA

# LaTeX can ask for links and styles. Only what lays a formula out is passed on.
_TAGS = re.compile(r"m(i|n|o|text|space|row|frac|sqrt|root|style|phantom|table|t[rd]|su[bp]|subsup|(under|over)+)")
_ATTRIBUTES = re.compile(r"math(color|variant)|stretchy|fence|form|accent|[lr]space|width|linethickness|(min|max)size")
_BREAKS_BEFORE = "=", "←", "+"
_MAX_ROWS = 60


def element(tag: str, text: str, kind: str = "") -> str:
    """An element that holds plain text, or nothing if the text is empty."""
    attributes = f' class="{kind}"' if kind else ""
    return f"<{tag}{attributes}>{escape(text)}</{tag}>" if text else ""


def prose(text: str) -> str:
    """Plain text with LaTeX between dollar signs."""
    parts = re.split(FORMULA, text.strip())
    return "".join(formula(part) if index % 2 else escape(part) for index, part in enumerate(parts))


@lru_cache(maxsize=256)
def formula(latex: str) -> str:
    """MathML, in pieces between which a narrow screen may break the line. Bad LaTeX is shown as it was typed."""
    try:
        pieces = [""]
        for term in convert_to_element(latex)[0]:
            if term.tag == "mo" and unescape(term.text or "") in _BREAKS_BEFORE and pieces[-1]:
                pieces.append("<mrow></mrow>")  # which keeps the space before the sign
            pieces[-1] += _mathml(term)
    except Exception:  # the converter raises all kinds on bad LaTeX
        return escape(f"${latex}$")
    return "<wbr>".join(f"<math><mrow>{piece}</mrow></math>" for piece in pieces)


def _mathml(node: Element) -> str:
    tag, text = node.tag if _TAGS.fullmatch(node.tag) else "mrow", unescape(node.text or "")
    kept = {key: value for key, value in node.items() if _ATTRIBUTES.fullmatch(key)}
    if tag == "mo" and "fence" not in kept and text in ("(", ")", "[", "]", "|"):
        kept["stretchy"] = "false"
    if tag == "msup" and unescape(node[-1].text or "") in ("′", "″"):  # a prime is raised already
        tag = "mrow"
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in kept.items())
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_mathml, node))}</{tag}>"


def table(listing: TextTable) -> str:
    """Of a long listing, the rows around the current one."""
    first = max(0, min((listing.current or 0) - _MAX_ROWS // 2, len(listing.rows) - _MAX_ROWS))
    rows = ["<tr>" + "".join(f"<th>{escape(column)}</th>" for column in listing.columns) + "</tr>"]
    for index, row in enumerate(listing.rows[first : first + _MAX_ROWS], first):
        start = '<tr class="current">' if index == listing.current else "<tr>"
        rows.append(start + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>")
    left_out = len(listing.rows) - _MAX_ROWS
    more = element("p", f"{left_out:,} more rows are not shown." if left_out > 0 else "", "note")
    return f'<div class="listing" tabindex="0"><table>{"".join(rows)}</table></div>{more}' if listing.rows else ""


def pseudocode(lines: tuple[str, ...], current: int | None) -> str:
    items = []
    for index, line in enumerate(lines):
        text = re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", escape(line.strip())))
        kind, depth = "current" if index == current else "", (len(line) - len(line.lstrip())) // 2
        items.append(f'<li class="{kind}" style="--depth:{depth}">{text}</li>' if text else "")
    return "".join(items)
