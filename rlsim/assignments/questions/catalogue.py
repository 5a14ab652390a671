"""Every kind of question, and which of them an assignment asks."""

from collections.abc import Callable
from functools import singledispatch
from typing import NamedTuple

from rlsim.assignments.assignment import Assignment, QuestionName
from rlsim.assignments.questions.linear import linear_question
from rlsim.assignments.questions.optimizer import optimizer_question
from rlsim.assignments.questions.policies import policy_iteration_question, policy_question
from rlsim.assignments.questions.question import Question, QuestionContext
from rlsim.assignments.questions.returns import monte_carlo_question, return_question
from rlsim.assignments.questions.sweeps import sweeps_question
from rlsim.assignments.questions.temporal_difference import q_question, td_question
from rlsim.core.subject import Capability, Subject
from rlsim.worlds.blackjack import Blackjack

_ENOUGH_ENTRIES = 3


class QuestionKind(NamedTuple):
    title: str
    build: Callable[[QuestionContext], Question]
    draws: int = 1  # how often it may be drawn, in search of numbers that tell right from wrong
    needs: Capability = Capability.EXACT_ANSWER


QUESTIONS: dict[QuestionName, QuestionKind] = {
    "values": QuestionKind("V after sweeps", sweeps_question),
    "policy-iteration": QuestionKind("A step of policy iteration", policy_iteration_question, 12),
    "policy": QuestionKind("An optimal policy", policy_question),
    "return": QuestionKind("Discounted returns", return_question, 20),
    "mc": QuestionKind("First-visit Monte Carlo", monte_carlo_question, 40),
    "td": QuestionKind("TD(0)", td_question, 30),
    "q": QuestionKind("Q after transitions", q_question, 30),
    "linear": QuestionKind("A linear update", linear_question, 20),
    "optimizer": QuestionKind("Steps of an optimizer", optimizer_question, 3, Capability(0)),
}


def set_question(name: QuestionName, context: QuestionContext) -> Question:
    """The best of several draws. It has the number of entries that is wanted, and catches the usual mistakes."""

    def faults(question: Question) -> tuple[int, int]:
        count = len(question.entries)
        too_few = max(0, _ENOUGH_ENTRIES - count)
        return abs(count - context.size) if context.size else too_few, question.weaknesses(context.assignment.tolerance)

    kind, draws, stale = QUESTIONS[name], 1, 0
    best = kind.build(context)
    # On some worlds no draw is faultless, so it also stops when the draws no longer improve.
    while any(least := faults(best)) and draws < kind.draws and (least[0] or stale < kind.draws // 2):
        drawn, draws = kind.build(context), draws + 1
        best, stale = (drawn, 0) if faults(drawn) < least else (best, stale + 1)
    return best


def with_questions(assignment: Assignment, subject: Subject) -> Assignment:
    """The assignment with its questions named. By default they suit the subject, and the settings that were given."""
    if assignment.questions is not None:
        return assignment
    questions = usual_questions(subject)
    about_sweeps = assignment.model_fields_set & {"sweeps", "sweep", "planner"}
    return assignment.changed(questions=("values", *questions) if about_sweeps else questions)


@singledispatch
def usual_questions(subject: Subject) -> tuple[QuestionName, ...]:
    return ("optimizer",) if subject.has(Capability.LOSS) else ("values", "q", "policy")


@usual_questions.register
def _blackjack(game: Blackjack) -> tuple[QuestionName, ...]:
    """Nobody works out the dealer's odds by hand, so its questions learn from hands that were played."""
    return "mc", "q"
