"""Help ▸ Manual shows the pages, and their links and pictures work."""

import re

from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QTextDocument, QTextTable
from PySide6.QtWidgets import QPushButton

from rlsim.core.paths import RESOURCES
from rlsim.gui.menus.manual import ManualBrowser


def open_manual(open_window):
    window = open_window()
    window.commands["manual"].trigger()
    return window.findChild(ManualBrowser)


def click_link(qtbot, browser, text):
    cursor = browser.document().find(text, 0, QTextDocument.FindFlag.FindCaseSensitively)
    cursor.setPosition(cursor.selectionStart() + 1)
    browser.setTextCursor(cursor)
    qtbot.mouseClick(browser.viewport(), Qt.MouseButton.LeftButton, pos=browser.cursorRect().center())


def test_links_lead_to_pages_and_headings_and_the_buttons_lead_back(open_window, qtbot):
    browser = open_manual(open_window)
    buttons = {button.text(): button for button in browser.window().findChildren(QPushButton)}
    click_link(qtbot, browser, "Grids")
    click_link(qtbot, browser, "import a drawing")
    assert browser.toPlainText().startswith("Importing maps")
    assert browser.cursorForPosition(QPoint(30, 10)).block().text() == "Drawn grids"
    buttons["&Back"].click()
    assert browser.toPlainText().startswith("Grids")
    buttons["C&ontents"].click()
    click_link(qtbot, browser, "Tutorial for students")
    buttons["&Back"].click()  # to another folder, from a page with pictures
    assert browser.toPlainText().startswith("Manual")


def test_every_page_shows_its_tables_and_pictures(open_window):
    browser = open_manual(open_window)
    for page in RESOURCES.parent.glob("docs/**/*.md"):
        browser.setSource(QUrl.fromLocalFile(page))
        text, document = page.read_text("utf-8"), browser.document()
        tables = [frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)]
        assert len(tables) == text.count("\n|---"), page.name
        for name in re.findall(r"!\[.*\]\((.*)\)", text):
            picture = document.resource(QTextDocument.ResourceType.ImageResource, QUrl(name))
            assert 0 < picture.deviceIndependentSize().width() <= browser.viewport().width(), name
