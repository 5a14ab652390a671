import pytest

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin


def test_a_message_keeps_its_advice_in_sight_however_long_the_name_that_it_quotes():
    mdp = builtin("football").compile()
    with pytest.raises(InputError, match=r"^state '4' has no action 'é{59}…é{38}'\. Choose from left, right, up\.$"):
        mdp.pair_named(mdp.state_named("4"), "é" * 3000)
