import numpy as np
import pytest

from benchmarks import worlds as large
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import first_action_policy, policy_from_names, uniform_policy
from tests.mdp.tables import always, frozen_lake, gambler, graph


def mistakes(mdp, verdict):
    return {
        mdp.states[state]: (mdp.action_name(pair), [mdp.action_name(each) for each in best], round(loss, 9))
        for state, pair, best, loss in verdict.mistakes
    }


def test_the_students_football_policy():
    mdp = builtin("football").compile()
    verdict = check_optimality(
        mdp, policy_from_names(mdp, {"1": "left", "2": "left", "3": "right", "4": "up"}), solve(mdp)
    )
    assert (verdict.optimal, verdict.optimal_from_start) == (False, False)
    assert (verdict.start_value, verdict.optimal_start_value) == pytest.approx((2.7, 6.3))
    found = mistakes(mdp, verdict)
    assert found == {"1": ("left", ["right"], 7.103), "2": ("left", ["right"], 1.0773), "4": ("up", ["right"], 4)}


@pytest.mark.parametrize("mdp", [gambler(), large.random_mdp(2000).compile(), large.random_rewards(30).compile()])
def test_any_mixture_of_tied_actions_that_ends_is_optimal(mdp):
    exact = solve(mdp)
    verdict = check_optimality(mdp, exact.best / mdp.per_state(np.add, exact.best)[mdp.state_of], exact)
    assert (verdict.optimal, verdict.optimal_from_start, verdict.mistakes) == (True, True, ())


def test_a_loop_of_tied_actions_is_caught():
    mdp = frozen_lake(1)
    exact = solve(mdp)
    verdict = check_optimality(mdp, first_action_policy(mdp, exact.best), exact)
    assert not verdict.optimal_from_start
    assert mistakes(mdp, verdict) == {"0,0": ("up", ["down"], round(14 / 17, 9))}


def test_a_mistake_off_the_path_spares_the_start():
    ends = {"good": [(1, None, 1)], "bad": [(1, None, 0)], "worse": [(1, None, -2)]}
    mdp = graph({"A": {"good": ends["good"]}, "B": ends})
    verdict = check_optimality(mdp, uniform_policy(mdp), solve(mdp))
    assert (verdict.optimal, verdict.optimal_from_start) == (False, True)
    assert mistakes(mdp, verdict) == {"B": ("worse", ["good"], round(4 / 3, 9))}


def test_risking_the_end_of_an_endless_income_is_a_mistake():
    mdp = graph({"A": {"risk": [(0.5, "A", 1), (0.5, None, 1)], "stay": [(1, "A", 1)]}})
    assert mistakes(mdp, check_optimality(mdp, always(mdp, "risk"), solve(mdp))) == {"A": ("risk", ["stay"], np.inf)}
