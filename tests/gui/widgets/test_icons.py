from PySide6.QtCore import QSize

from rlsim.gui.widgets.icons import icon


def test_an_icon_is_drawn_at_any_size_and_with_no_room_is_left_out(qapp):
    glyph = icon("mdi6.square")
    sharp = glyph.pixmap(QSize(20, 20), 2.0).toImage()
    assert (sharp.width(), sharp.pixelColor(20, 20).alpha(), sharp.pixelColor(0, 0).alpha()) == (40, 255, 0)
    assert glyph.pixmap(QSize(16, -2)).isNull()
