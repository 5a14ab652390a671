"""What must be true of a window whenever it has come to rest."""

import numpy as np

from rlsim.core.errors import InputError
from rlsim.files.formats.lesson_file import open_lesson, scene_data
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.files.importers.open_subject import open_subject
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.session.background import result_or_error
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup
from rlsim.worlds.world import WorldSpec


def check_window(window):
    session, lesson = window.session, window.plugin(LessonFilesPlugin).model
    assert not window.banners.text("error")
    if gives_no_table(session.document.subject):
        return
    assert window.banners.text("autosave") == ""
    assert window.workspace.boards.canvas.board.subject is session.board.subject
    _check_run(session)
    if isinstance(session.board.subject, WorldSpec):
        _check_exact(session.board, session.options.seed)
    _check_world_file(session.document)
    if lesson.path and not lesson.modified:
        assert list(map(scene_data, open_lesson(lesson.path).scenes)) == list(map(scene_data, lesson.scenes))


def gives_no_table(subject):
    """Whether it is a Python function that rejects its sliders' values. A table is all that a file can hold of one."""
    return getattr(subject, "is_saved_as_rows", False) and isinstance(result_or_error(subject.as_saved), InputError)


def _check_run(session):
    """Only a run that has been rewound may show the world as it was before an edit."""
    board, snapshot = session.board, session.board.snapshot
    if snapshot:
        assert snapshot.setup.subject is board.whole_subject
        assert snapshot.setup.options.seed == session.options.seed or snapshot.counts.ticks < snapshot.end
    if not snapshot or snapshot.counts.ticks == snapshot.end:
        assert board.whole_subject is session.document.subject


def _check_exact(board, seed):
    """Against a copy of the world that has been through its file's form, so that nothing cached is shared."""
    fresh = CompiledWorld(subject_from_data(subject_data(board.whole_subject)), seed)
    try:
        if board.snapshot and (setup := board.snapshot.setup).varies:  # the board shows the world that is in force
            fresh = RunSetup(fresh, setup.options, setup.stage, setup._walk).problem
        exact = fresh.exact
    except InputError:
        assert board.exact is None
        return
    assert board.exact is not None
    assert list(board.mdp.states) == list(fresh.mdp.states)
    np.testing.assert_allclose(board.exact.values, exact.values, rtol=1e-9, atol=1e-9)
    np.testing.assert_array_equal(board.exact.best, exact.best)


def _check_world_file(document):
    """A landscape's file also holds the optimizers that were racing on it."""
    if document.path and not document.modified:
        saved, shown = (
            subject_data(each) | {"racers": None} for each in (open_subject(document.path).subject, document.subject)
        )
        assert saved == shown
