"""The discounted returns of one episode, and first-visit Monte Carlo prediction from several."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from rlsim.assignments.questions.episodes import Episode, given_episodes, steps_table
from rlsim.assignments.questions.question import (
    NO_DISCOUNT,
    EntryPath,
    Numbers,
    Question,
    QuestionContext,
    given_number,
    number_entries,
    text_table,
)
from rlsim.core.phrases import count_phrase

_LONGEST_EPISODE = 5
_RETURNS_ASKED = 3
_OTHER_DISCOUNT = 0.9  # for a world whose γ of 0 or 1 would leave nothing to discount
_DISCOUNTED_TOO_SOON = "the first reward discounted too"


def return_question(context: QuestionContext) -> Question:
    episode = given_episodes(context, 1, _LONGEST_EPISODE)[0]
    own = 0 < context.mdp.gamma < 1
    gamma = context.mdp.gamma if own else _OTHER_DISCOUNT

    def by_time(returns: Sequence[float]) -> Numbers:
        return {(f"G{time}",): value for time, value in enumerate(returns[:_RETURNS_ASKED])}

    returns = _returns(episode, gamma)
    working = {path: [_sum(context, episode[time:], gamma)] for time, path in enumerate(by_time(returns))}
    mistakes = {
        NO_DISCOUNT: by_time(_returns(episode, 1)),
        _DISCOUNTED_TOO_SOON: by_time([gamma * value for value in returns]),
        "the rewards taken in reverse": by_time([_returns(episode[t:][::-1], gamma)[0] for t in range(len(episode))]),
    }
    take = "Take" if own else "For this question only, take"
    rows = ((str(time), step.state, step.action, given_number(step.reward)) for time, step in enumerate(episode))
    return Question(
        "Discounted returns",
        f"{take} γ\u00a0=\u00a0{given_number(gamma)}. Give the return from each time that is asked: G0 is the return "
        "from t\u00a0=\u00a00. Nothing is earned after the last step.",
        number_entries("{}", by_time(returns), working, mistakes),
        [r"G_t = R_{t+1} + \gamma R_{t+2} + \gamma^2 R_{t+3} + \cdots"],
        [text_table(("t", "State", "Action", "The reward that follows"), rows)],
    )


def monte_carlo_question(context: QuestionContext) -> Question:
    episodes, gamma = given_episodes(context, context.assignment.episodes, _LONGEST_EPISODE, True), context.mdp.gamma
    answers = _mean_returns(episodes, gamma)
    working: dict[EntryPath, list[str]] = {path: [] for path in answers}
    for number, episode in enumerate(episodes, 1):
        for time in _first_visits(episode):
            working[episode[time].state,].append(f"Episode {number}: {_sum(context, episode[time:], gamma)}")
    for path, lines in working.items():
        lines += [f"The mean of these {len(lines)} is {context.number(answers[path])}"] if len(lines) > 1 else []
    mistakes = context.discount_mistake(lambda: _mean_returns(episodes, 1))
    mistakes["every visit counted, in place of only the first"] = _mean_returns(episodes, gamma, every_visit=True)
    mistakes["the returns added up, but not averaged"] = {path: sum(g) for path, g in _counted(episodes, gamma).items()}
    if gamma < 1:
        mistakes[_DISCOUNTED_TOO_SOON] = {path: gamma * value for path, value in answers.items()}
    return Question(
        f"First-visit Monte Carlo: V from {count_phrase(len(episodes), 'episode')}",
        "Estimate each state's value as the mean of the returns that follow its first visit in each episode. "
        "An episode that does not visit a state does not count for it.",
        number_entries("V({})", answers, working, mistakes),
        [r"G_t = R_{t+1} + \gamma \, G_{t+1}"],
        [steps_table(episodes)],
    )


def _returns(episode: Episode, gamma: float) -> list[float]:
    """The return from each step."""
    rewards = [step.reward for step in reversed(episode)]
    return list(accumulate(rewards, lambda later, reward: reward + gamma * later))[::-1]


def _first_visits(episode: Episode) -> list[int]:
    states = [step.state for step in episode]
    return [time for time, state in enumerate(states) if states.index(state) == time]


def _counted(episodes: Sequence[Episode], gamma: float, every_visit: bool = False) -> dict[EntryPath, list[float]]:
    counted: dict[EntryPath, list[float]] = {}
    for episode in episodes:
        returns = _returns(episode, gamma)
        for time in range(len(episode)) if every_visit else _first_visits(episode):
            counted.setdefault((episode[time].state,), []).append(returns[time])
    return counted


def _mean_returns(episodes: Sequence[Episode], gamma: float, every_visit: bool = False) -> Numbers:
    return {path: fmean(returns) for path, returns in _counted(episodes, gamma, every_visit).items()}


def _sum(context: QuestionContext, steps: Episode, gamma: float) -> str:
    """The return of these steps, written out."""
    terms = [context.number(steps[0].reward)]
    for power, step in enumerate(steps[1:], 1):
        weight = "" if gamma == 1 else f"{context.number(gamma**power)} × "
        terms.append(weight + context.factor(step.reward))
    return f"{' + '.join(terms)} = {context.number(_returns(steps, gamma)[0])}" if len(terms) > 1 else terms[0]
