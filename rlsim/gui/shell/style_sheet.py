"""Gives every widget the theme's look. Widgets say what they are with a `role` property."""

import re
from dataclasses import fields
from string import Template

from PySide6.QtGui import QAction, QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from rlsim.drawing.fonts import FIXED_FAMILY, TEXT_FAMILY
from rlsim.drawing.theme import Theme, mixed, pixel_font
from rlsim.gui.widgets.icons import set_icon

# A length in `u` is in pixels at the default text size, and scales with the text. A length in `px` does not.
_SHEET = Template("""
QWidget { font-family: "$family"; font-size: 13u; }
QMainWindow, QSplitter::handle { background: $window; }
QDialog, QMenuBar, [role="header"] { background: $panel; }
[role="header"] { border-bottom: 1px solid $border; }
[role="card"] { background: $panel; border: 1px solid $border; border-radius: 8px; }
[role="rule"] { background: $muted; }
[role="popup"] { background: $panel; border: 1px solid $faint; }
[role="title"] { font-size: 17u; font-weight: bold; }
[role="long-title"] { font-size: 12u; font-weight: bold; }
[role="heading"] { color: $muted; font-weight: bold; }
[role="highlighted"] { color: $accent; font-weight: bold; }
[role="note"] { color: $muted; }
[role="small"] { color: $muted; font-size: 11u; }
[role="problem"] { color: $bad; }
[role="good"] { color: $good; font-weight: bold; }
[role="bad"] { color: $bad; font-weight: bold; }
[role="sentence"] { font-size: 14u; }
[role="line"], [role="current-line"] { padding: 1u 4u; border-radius: 6u; }
[role="current-line"] { color: $updated; background: $updated_soft; }
[role="notice"] { background: $accent_soft; border: 1px solid $accent; border-radius: 8px; }
[role="alarm"] { background: $bad_soft; border: 1px solid $bad; border-radius: 8px; }
QToolTip { background: $panel; color: $ink; border: 1px solid $border; padding: 4px; }

QMenu { background: $panel; border: 1px solid $faint; }
QMenu::item:selected { background: $accent; color: $on_accent; }
QMenu::item:disabled { color: $faint; }
QMenuBar::item { padding: 3px 9px; color: $muted; background: transparent; }
QMenuBar::item:selected { background: $accent_soft; color: $accent; }

QPushButton, QToolButton { border: 1u solid transparent; border-radius: 6u; padding: 4px 6px; }
QToolButton { padding: 4px 3u; qproperty-iconSize: 18u; }
QPushButton { border-color: $border; background: $panel; padding: 4u 8u; qproperty-iconSize: 16u; }
QPushButton:hover, QToolButton:hover { background: $hover; }
QPushButton:pressed, QToolButton:pressed, QPushButton:checked, QToolButton:checked {
    background: $accent_soft; color: $accent; }
QPushButton:focus, QToolButton:focus, QPushButton:default { border-color: $accent; }
QPushButton:disabled, QToolButton:disabled { color: $faint; }
QPushButton[role="quiet"] { border-color: transparent; background: transparent; padding: 2px; }
QPushButton[role="quiet"]:hover, QPushButton[role="quiet"]:focus { background: $accent_soft; }
QPushButton::menu-indicator { width: 0; }
QToolButton[role="primary"] { background: $accent; color: $on_accent; font-weight: bold; padding: 6px 0 6px 12u;
    min-width: 60u; }
QToolButton[role="primary"]:focus { border-color: $ink; }
QToolButton[role="primary"]:disabled { background: $border; color: $faint; }
QToolButton[role="tool"] { font-size: 11u; padding: 4px 0 2px 0; qproperty-iconSize: 19u; }
QToolButton[role="fold"] { color: $muted; background: transparent; padding: 2px 0; qproperty-iconSize: 16u; }
QToolButton[role="fold"]:hover { color: $accent; }

QLineEdit, QPlainTextEdit, Combo, [role="hands"] {
    background: $panel; border: 1u solid $border; border-radius: 6u; padding: 3px 6px; }
QLineEdit[role="number"] { border-color: transparent; font-weight: bold; padding: 1px 0; }
QLineEdit[role="number"]:hover { border-color: $border; }
QLineEdit:focus, QLineEdit[role="number"]:focus, QPlainTextEdit:focus, Combo:focus, [role="hands"]:focus {
    border-color: $accent; }
Combo { padding-right: 0; combobox-popup: 0; }
Combo::drop-down { border: none; width: 20u; }
Combo[role="strong"] { font-weight: bold; padding: 5px 0 5px 5px; }
Combo[role="quiet"] { border-color: transparent; color: $muted; font-weight: bold; padding: 1px 2px; }
Combo[role="quiet"]:hover, Combo[role="quiet"]:focus { border-color: $border; }
[role="hands"] { max-width: 66u; }
QPlainTextEdit { font-family: "$fixed"; }

QSlider:horizontal { min-height: 24u; }
QSlider[role="short"] { min-width: 80u; max-width: 80u; }
QSlider::groove:horizontal { height: 4u; border-radius: 2px; background: $border; }
QSlider::sub-page:horizontal { border-radius: 2px; background: $accent; }
QSlider::handle:horizontal { width: 12u; margin: -6u 0; border: 2u solid $accent; border-radius: ${round}px;
    background: $panel; }
QSlider::handle:horizontal:focus, QSlider::handle:horizontal:pressed { background: $accent; }
QSlider::sub-page:horizontal:disabled { background: $border; }
QSlider::handle:horizontal:disabled { border-color: $border; }

QCheckBox::indicator, QAbstractItemView::indicator {
    width: 12u; height: 12u; border: 1u solid $muted; border-radius: 3u; }
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {
    width: 6u; height: 6u; border: 4u solid $accent; background: $on_accent; }
QCheckBox::indicator:focus { border-color: $ink; }

QTabBar::tab { color: $muted; padding: 5px 7u; margin-right: 1u; border-radius: 6u; border: none; }
QTabBar::tab:hover { color: $ink; }
QTabBar::tab:selected { color: $accent; background: $accent_soft; }
QTabBar::tab:disabled { color: $faint; }
QTabBar QToolButton { background: $panel; padding: 0; }

QTreeView, QListView, QTableView { background: $panel; border: none; selection-color: $accent;
    selection-background-color: $accent_soft; }
QTreeView::item, QListView::item { padding: 3px 2px; }
QTreeView::item:selected, QListView::item:selected { color: $accent; background: $accent_soft; border-radius: 5px; }
QTreeView::branch:selected { background: $panel; }
ListingView, ListingView QHeaderView { font-size: 12u; }
QComboBox QListView { border: 1px solid $border; }
QHeaderView::section { background: $panel; color: $muted; border: none; border-bottom: 1px solid $border;
    padding: 2px 3px; }

QProgressBar { border: none; border-radius: 2px; background: $border; }
QProgressBar::chunk { border-radius: 2px; background: $accent; }

QScrollBar { background: transparent; }
QScrollBar:vertical { width: 9px; }
QScrollBar:horizontal { height: 9px; }
QScrollBar::handle { background: $border; border-radius: 3px; margin: 1px; min-height: 24px; min-width: 7px; }
QScrollBar::handle:hover { background: $faint; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
""")


def apply_theme(window: QWidget, theme: Theme) -> None:
    """Restyle a window, with its menus and dialogs."""
    colours = {each.name: value for each in fields(theme) if isinstance(value := getattr(theme, each.name), QColor)}
    colours |= {"faint": mixed(theme.muted, theme.panel, 0.45), "hover": mixed(theme.panel, theme.border, 0.4)}

    def pixels(length: int) -> int:
        return int(length * theme.scale)

    # A corner's radius is ignored unless it is at most half of both sides of a slider's handle.
    radius = min(pixels(12) + 2 * pixels(2), pixels(4) + 2 * pixels(6)) // 2
    names = {name: colour.name() for name, colour in colours.items()}
    sheet = _SHEET.substitute(names, round=radius, family=TEXT_FAMILY, fixed=FIXED_FAMILY)
    QApplication.setFont(pixel_font(13))
    QApplication.setPalette(_palette(colours))
    window.setStyleSheet(re.sub(r"(\d+)u\b", lambda length: f"{pixels(int(length[1]))}px", sheet))
    targets: list[QAction | QAbstractButton] = [*window.findChildren(QAction), *window.findChildren(QAbstractButton)]
    for target in targets:
        if glyph := target.property("glyph"):
            set_icon(target, glyph)


def _palette(colours: dict[str, QColor]) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colours["panel"], colours["panel"])
    text_roles = role.Text, role.WindowText, role.ButtonText, role.ToolTipText
    for name, roles in {
        "ink": text_roles,
        "panel": (role.Base, role.ToolTipBase),
        "window": (role.AlternateBase,),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Accent, role.Link),
        "on_accent": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, colours[name])
    for each in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, each, colours["faint"])
    return palette
