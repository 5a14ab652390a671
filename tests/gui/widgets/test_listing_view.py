from rlsim.core.explanation import TextTable
from rlsim.gui.widgets.listing_view import ListingView


def test_a_resize_in_the_middle_of_a_change_to_fewer_columns_finds_no_old_column(qtbot):
    qtbot.addWidget(view := ListingView("Sums"))
    view.resize(200, 200)
    view.show()
    view.show_listing(TextTable(("a", "Q", "Sum"), (("up", "1", "1 + " * 60),)))
    view.rows.modelReset.connect(lambda: view.resize(210, 200))  # as when a scroll bar goes
    view.show_listing(TextTable(("a",), (("down",),)))
    assert (view.width(), view.rows.index(0, 0).data()) == (210, "down")
