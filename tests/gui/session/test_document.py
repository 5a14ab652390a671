import weakref

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.session.document import Document


def test_a_drag_is_one_undo_step_and_undoing_it_leaves_nothing_unsaved():
    document, drag = Document(builtin("four-by-three")), object()
    heard = []
    document.undo_stack.indexChanged.connect(heard.append)  # by which panels know a drag
    for slip in 0.3, 0.4, 0.5:
        document.edit(document.subject.changed(slip=slip), "Change slip", drag)
    document.edit(document.subject.changed(slip=0.6), "Change slip", object())
    assert (heard, document.modified) == ([1, 1, 1, 2], True)
    document.undo_stack.undo()
    assert document.subject.slip == 0.5
    document.undo_stack.undo()
    assert (document.subject.slip, document.modified) == (0.2, False)


def test_edits_without_a_gesture_stay_apart():
    document = Document(builtin("four-by-three"))
    for slip in 0.3, 0.4:
        document.edit(document.subject.changed(slip=slip), "Change slip")
    assert document.undo_stack.count() == 2


def test_the_worlds_in_the_middle_of_a_drag_are_not_kept():
    document, drag, passed = Document(builtin("four-by-three")), object(), []
    for slip in 0.3, 0.4, 0.5, 0.6:
        document.edit(document.subject.changed(slip=slip), "Change slip", drag)
        passed.append(weakref.ref(document.subject))
    assert [world() for world in passed] == [None, None, None, document.subject]
