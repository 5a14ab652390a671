"""The loops that algorithms run in, and their parts. The names that every learner's file uses are gathered here."""

from rlsim.algorithms.engine.agent import AgentState, Extra, Step
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

__all__ = ["AgentState", "Explanation", "Extra", "Learner", "Step", "Table", "UpdateRecord", "rule"]
