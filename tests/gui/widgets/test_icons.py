import qtawesome
from PySide6.QtCore import QSize

from rlsim.gui.widgets.icons import _icon_font, icon


def test_an_icon_is_drawn_at_any_size_and_with_no_room_is_left_out(qapp):
    glyph = icon("mdi6.square")
    sharp = glyph.pixmap(QSize(20, 20), 2.0).toImage()
    assert (sharp.width(), sharp.pixelColor(20, 20).alpha(), sharp.pixelColor(0, 0).alpha()) == (40, 255, 0)
    assert glyph.pixmap(QSize(16, -2)).isNull()


def test_loading_the_icons_installs_no_font_on_the_users_computer(qapp, monkeypatch):
    installed = []
    monkeypatch.setattr(qtawesome.IconicFont, "_install_fonts", lambda _, folder: installed.append(folder) or folder)
    assert "close" in _icon_font.__wrapped__().charmap["mdi6"]
    assert not installed
