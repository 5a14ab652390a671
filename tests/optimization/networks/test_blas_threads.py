import scipy.linalg  # noqa: F401 - so that its BLAS is among those counted
from threadpoolctl import threadpool_info, threadpool_limits

import rlsim
from rlsim.optimization.networks.blas_threads import one_blas_thread
from rlsim.runs.tabular.run_batch import RunBatch


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_user_leaves_and_then_the_programs_own_is_back():
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_a_network_learns_on_one_thread(monkeypatch):
    seen, run_loop = set(), RunBatch._run_loop
    monkeypatch.setattr(
        RunBatch, "_run_loop", lambda *arguments: (seen.add(max(threads(), default=1)), run_loop(*arguments))
    )
    with threadpool_limits(2, "blas"):
        rlsim.run("toy-grid", "dqn", steps=10)
    assert seen == {1}
