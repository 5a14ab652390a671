"""The manual's Markdown pages, shown in a window."""

import re
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from rlsim.core.paths import RESOURCES
from rlsim.gui.widgets.dialogs import lay_out_dialog
from rlsim.gui.widgets.keys import with_own_keys
from rlsim.gui.widgets.labels import accessible

_CONTENTS = QUrl.fromLocalFile(RESOURCES.parent / "README.md")
_MARGIN = 20
_STYLE = """
    p, li { -qt-line-height-type: line-distance; line-height: 4; } h2, h3 { margin-top: 24px; }
    img { max-width: 100%; } p code, li code, td code { background: #20808080; }
    table { border-collapse: collapse; margin: 8px 0; } pre { white-space: pre-wrap; margin-left: 20px; }
    th, td { border-bottom: 1px solid #80808080; padding: 5px 14px 5px 0; text-align: left; }
"""


class ManualBrowser(QTextBrowser):
    """Pages are turned into HTML, because Qt's own Markdown reader takes no style and cannot link to a heading."""

    def doSetSource(self, url: QUrl | str, _: Any = None) -> None:
        super().doSetSource(url, QTextDocument.ResourceType.HtmlResource)

    def loadResource(self, kind: int, url: QUrl | str) -> Any:
        from markdown_it import MarkdownIt  # here, since importing it would delay the launch

        data = super().loadResource(kind, url)
        if kind == QTextDocument.ResourceType.ImageResource:  # Qt would shrink it without smoothing
            width = (self.viewport().width() - 2 * _MARGIN) * self.devicePixelRatio()
            picture = QImage.fromData(data).scaledToWidth(int(width), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(self.devicePixelRatio())
            return picture
        text = re.sub(r"(?s)\A.*#(?=# Manual\s)", "", data.data().decode())  # of the README, only the contents
        folder = QUrl(url).resolved(QUrl(".")).toString()  # or Qt looks for these pictures beside the next page too
        html = MarkdownIt("js-default").render(with_own_keys(text)).replace('<img src="', f'<img src="{folder}')
        return f"<style>{_STYLE}</style>" + re.sub(r"(?<=<h\d>)[^<]*", _with_anchor, html)


def _with_anchor(heading: re.Match[str]) -> str:
    name = re.sub(r"[^\w -]", "", heading[0].lower()).replace(" ", "-")
    return f'<a name="{name}">{heading[0]}</a>'


def show_manual(parent: QWidget) -> None:
    dialog, browser = QDialog(parent), accessible(ManualBrowser(), "Manual")
    buttons = lay_out_dialog(dialog, "Manual", browser, leave="Close")
    for text, slot in ("&Back", browser.backward), ("C&ontents", lambda: browser.setSource(_CONTENTS)):
        buttons.addButton(text, QDialogButtonBox.ButtonRole.ResetRole).clicked.connect(slot)
    browser.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so pictures know their width
    browser.document().setDocumentMargin(_MARGIN)
    dialog.resize(min(1000, parent.width()), parent.height())
    dialog.show()
    browser.setSource(_CONTENTS)
