"""Colours for Python source."""

import keyword
import re

from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument

from rlsim.drawing.theme import Theme

_TOKEN = re.compile(
    rf'(?P<string>""".*?"""|"[^"\n]*")|(?P<comment>#[^\n]*)|(?P<keyword>\b(?:{"|".join(keyword.kwlist)})\b|@\w+)',
    re.DOTALL,
)


def highlight_python(document: QTextDocument, theme: Theme) -> None:
    cursor, style = QTextCursor(document), QTextCharFormat()
    for token in _TOKEN.finditer(document.toPlainText()):
        style.setForeground({"string": theme.good, "comment": theme.muted}.get(str(token.lastgroup), theme.accent))
        cursor.setPosition(token.start())
        cursor.setPosition(token.end(), QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeCharFormat(style)
