"""Colours for Python source."""

import keyword
import re

from PySide6.QtGui import QSyntaxHighlighter, QTextDocument

from rlsim.drawing.theme import Theme

_TOKEN = re.compile(
    rf'(?P<string>""".*?"""|"[^"\n]*")|(?P<comment>#[^\n]*)|(?P<keyword>\b(?:{"|".join(keyword.kwlist)})\b|@\w+)',
    re.DOTALL,
)


class PythonHighlighter(QSyntaxHighlighter):
    """For a document that does not change."""

    def __init__(self, document: QTextDocument, theme: Theme) -> None:
        super().__init__(document)
        colours = {"string": theme.good, "comment": theme.muted, "keyword": theme.accent}
        self._spans = [
            (*token.span(), colours[str(token.lastgroup)]) for token in _TOKEN.finditer(document.toPlainText())
        ]

    def highlightBlock(self, text: str) -> None:
        offset = self.currentBlock().position()
        for start, end, colour in self._spans:
            if start < offset + len(text) and end > offset:
                self.setFormat(max(start - offset, 0), end - max(start, offset), colour)
