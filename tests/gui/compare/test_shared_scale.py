from rlsim.drawing.visibility import visible_data
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.runs.compare.spec import ComparisonSpec, Competitor


def test_boards_side_by_side_share_a_scale_until_the_page_closes(open_window, settle):
    window = open_window("cliff-walking")
    boards = [Competitor(algorithm="q-learning"), Competitor(algorithm="q-learning", world={"step_reward": -2})]

    def limits(spec):
        window.plugin(ComparePlugin).show(spec)
        settle(window.session)
        return [visible_data(frame.view.drawn_board).scale.limit for frame in window.workspace.boards.frames]

    assert limits(ComparisonSpec(boards=boards)) == [30, 30]
    assert limits(None) == [15]
