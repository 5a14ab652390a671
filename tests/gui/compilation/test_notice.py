from threading import Thread

from rlsim.gui.compilation.notice import CompilingNotice


def test_a_row_of_kernels_on_another_thread_gives_one_message_which_then_goes(qtbot):
    shown = []
    notice = CompilingNotice(None, shown.append)
    worker = Thread(target=lambda: [notice.watch(title) for title in ("the exact solver", "") * 3])
    worker.start()
    worker.join()
    qtbot.waitUntil(lambda: shown[-1:] == [""])
    assert len(shown) == 2
    assert shown[0].startswith("Compiling the exact solver")
