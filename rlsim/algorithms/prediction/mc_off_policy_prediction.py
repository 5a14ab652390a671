"""Off-policy Monte Carlo prediction by importance sampling (Sutton and Barto, sections 5.5 and 5.6).

Episodes come from the behaviour policy b. A return is weighted by W = ∏ π(A|S) / b(A|S), over the steps that made it.
Ordinary importance sampling estimates V as Σ W G / n, which has no bias, though its variance can be infinite.
Weighted importance sampling estimates it as Σ W G / Σ W, which is biased at first, and far steadier.
"""

from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_behaviour
from rlsim.algorithms.engine.agent import NONE, importance_ratio, record_update, step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_returns import StoredEpisode, allocate_episode, store_step, visit_at
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize, Visits
from rlsim.algorithms.engine.return_explanation import backward_step_phrase, episode_listing, return_equation
from rlsim.algorithms.monte_carlo.weighted_mean import add_weight, weight_pseudocode
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Equation, Term, TermRole, format_number
from rlsim.core.model import Knob

PSEUDOCODE = (
    lambda settings: f"V(s) ← $initial{'; C(s) ← 0' if settings.is_weighted else ' for all s'}",
    "For each episode:",
    "  Generate a trajectory with b",
    "  G ← 0; W ← 1",
    "  For each step, last to first:",
    "    G ← R + γ G; W ← W π(A | S) / b(A | S)",
    lambda settings: "    If W = 0, end this episode" if settings.is_weighted else "",
    lambda settings: "    Skip all but a first visit" if settings.visits == "first" else "",
    lambda settings: f"    {weight_pseudocode('C(S)', settings)}" if settings.is_weighted else "",
    lambda settings: f"    V(S) ← V(S) + {'W/C(S) [G' if settings.is_weighted else 'α [W G'} − V(S)]",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    sampling: Annotated[Literal["weighted", "ordinary"], Knob(main=True)] = Field(
        default="weighted",
        title="Importance sampling",
        description="Divide the weighted returns by the sum of their weights, or by how many there are.",
    )
    visits: Visits = "first"

    @property
    def is_weighted(self) -> bool:
        return self.sampling == "weighted"


class WeightedReturns(NamedTuple):
    episode: StoredEpisode
    totals: Floats  # per state: C
    walk: Record  # the `time` reached going back, its `weight` W, and the `later_weight` of the step after


def allocate(allocator: Allocator, parameters: Parameters) -> WeightedReturns:
    return WeightedReturns(
        allocate_episode(allocator, allocator.mdp.state_count),
        allocator.per_state("cumulative-weights"),
        allocator.record(time=int, weight=float, later_weight=float),
    )


@rule
def observe(table: Table, agent: AgentState[WeightedReturns], step: Step) -> int:
    agent.extra.walk.weight = 1.0
    return store_step(agent.extra.episode, step, step.state, agent.progress.steps)


@rule
def update(table: Table, agent: AgentState[WeightedReturns], final: Step) -> None:
    (episode, totals, walk), v, settings = agent.extra, agent.values, agent.settings
    walk.time, walk.later_weight = agent.progress.updates_due, walk.weight
    visit = visit_at(episode, walk.time, final)
    visit.g = visit.reward + settings.gamma * visit.next_g
    walk.weight *= importance_ratio(agent, visit.pair)

    agent.last_update.state = NONE
    if settings.sampling.weighted and walk.weight == 0:
        agent.progress.updates_due = 0
    elif settings.visits.every or visit.first:
        old, alpha = v[visit.state], step_size(agent, agent.visits, visit.state)
        share = add_weight(agent, totals, visit.state, walk.weight, alpha)
        alpha, target = (share, visit.g) if settings.sampling.weighted else (alpha, walk.weight * visit.g)
        v[visit.state] += alpha * (target - old)
        record_update(agent, visit, old, v[visit.state], alpha, target)


def explain(record: UpdateRecord) -> Explanation:
    (episode, totals, walk), is_weighted = record.agent.extra, record.agent.settings.sampling.weighted
    time, visit = int(walk.time), episode.visits[walk.time]
    began = f"{backward_step_phrase(record, time)} {record.name(visit.state)}"
    shown = Explanation(
        f"{began} came up earlier too, so this visit is skipped.",
        7,
        working=(return_equation(record, visit), _weight_equation(record, visit)),
        listing=episode_listing(record, episode, time, known_from=time),
        note="" if len(record.agent.behaviour) else "The policy itself is acting, so W is 1. Choose another behaviour.",
    )
    if is_weighted and walk.weight == 0:
        action = record.action(visit.pair)
        sentence = f"{began} saw {action}, which π never takes. So W is 0, and the earlier steps teach nothing."
        return replace(shown, sentence=sentence, line=6)
    if record.update.state == NONE:
        return shown
    terms = {"total": Term("G", visit.g, TermRole.SOURCE), "weight": Term("W", walk.weight)}
    target, alpha = ("$total", r"\frac{W}{C}") if is_weighted else ("$weight * $total", r"\alpha")
    among = f" of C = {format_number(totals[visit.state])}" if is_weighted else ""
    sentence = f"{began} was followed by the return G, with weight W = {format_number(walk.weight)}{among}."
    equation = record.moved("V(S)", target, terms, alpha)
    return record.explanation(sentence, 9, equation, working=shown.working, listing=shown.listing, note=shown.note)


def _weight_equation(record: UpdateRecord, visit: Record) -> Equation:
    agent, walk = record.agent, record.agent.extra.walk
    acting = (agent.behaviour if len(agent.behaviour) else agent.policy)[visit.pair]
    terms = {
        "later": Term("W", walk.later_weight),
        "policy": Term(r"\pi(A \mid S)", agent.policy[visit.pair]),
        "acting": Term(r"b(A \mid S)", acting),
        "ratio": Term(r"\rho", importance_ratio(agent, visit.pair)),  # a person may pick an action that b never would
    }
    return Equation(Term("W", walk.weight), "$later * $policy / $acting" if acting else "$later * $ratio", terms)


MC_OFF_POLICY_PREDICTION = Learner(
    name="mc-off-policy-prediction",
    title="Off-policy MC prediction",
    family="Prediction",
    summary="Learns one policy's values from the episodes of another, by weighting each return by how likely it was.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:S action state action ... end",
    predicts=True,
    takes_policy=True,
    takes_behaviour=True,
    act=follow_behaviour,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.VALUES,
    allocate=allocate,
    whole_episodes=True,
)
