"""Every algorithm, and the text that chooses one."""

import re
from typing import Any

from rlsim.algorithms.bandit.epsilon_greedy import EPSILON_GREEDY
from rlsim.algorithms.bandit.gradient import GRADIENT_BANDIT
from rlsim.algorithms.bandit.thompson import THOMPSON
from rlsim.algorithms.bandit.ucb import UCB
from rlsim.algorithms.dqn.dqn import DQN
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.algorithms.linear.differential_sarsa import DIFFERENTIAL_SARSA
from rlsim.algorithms.linear.emphatic_td import EMPHATIC_TD
from rlsim.algorithms.linear.gradient_mc import GRADIENT_MC
from rlsim.algorithms.linear.lstd import LSTD
from rlsim.algorithms.linear.semi_gradient_q_learning import SEMI_GRADIENT_Q_LEARNING
from rlsim.algorithms.linear.semi_gradient_sarsa import SEMI_GRADIENT_SARSA
from rlsim.algorithms.linear.semi_gradient_td import SEMI_GRADIENT_TD
from rlsim.algorithms.linear.tdc import TDC
from rlsim.algorithms.linear.true_online_sarsa import TRUE_ONLINE_SARSA
from rlsim.algorithms.linear.true_online_td import TRUE_ONLINE_TD
from rlsim.algorithms.monte_carlo.exploring_starts import MC_EXPLORING_STARTS
from rlsim.algorithms.monte_carlo.off_policy import MC_OFF_POLICY
from rlsim.algorithms.monte_carlo.on_policy import MC_ON_POLICY
from rlsim.algorithms.planning.policy_evaluation import POLICY_EVALUATION
from rlsim.algorithms.planning.policy_iteration import POLICY_ITERATION
from rlsim.algorithms.planning.soft_value_iteration import SOFT_VALUE_ITERATION
from rlsim.algorithms.planning.value_iteration import VALUE_ITERATION
from rlsim.algorithms.policy_gradient.actor_critic import ACTOR_CRITIC
from rlsim.algorithms.policy_gradient.grpo import GRPO
from rlsim.algorithms.policy_gradient.ppo import PPO
from rlsim.algorithms.policy_gradient.reinforce import REINFORCE
from rlsim.algorithms.prediction.lambda_return import LAMBDA_RETURN
from rlsim.algorithms.prediction.mc_off_policy_prediction import MC_OFF_POLICY_PREDICTION
from rlsim.algorithms.prediction.mc_prediction import MC_PREDICTION
from rlsim.algorithms.prediction.n_step_td import N_STEP_TD
from rlsim.algorithms.prediction.td_prediction import TD_PREDICTION
from rlsim.algorithms.rlhf.dpo import DPO
from rlsim.algorithms.rlhf.rlhf import RLHF
from rlsim.algorithms.search.mcts import MCTS
from rlsim.algorithms.search.prioritized_sweeping import PRIORITIZED_SWEEPING
from rlsim.algorithms.search.rtdp import RTDP
from rlsim.algorithms.td_control.double_q_learning import DOUBLE_Q_LEARNING
from rlsim.algorithms.td_control.dyna_q import DYNA_Q
from rlsim.algorithms.td_control.expected_sarsa import EXPECTED_SARSA
from rlsim.algorithms.td_control.n_step_sarsa import N_STEP_SARSA
from rlsim.algorithms.td_control.q_learning import Q_LEARNING
from rlsim.algorithms.td_control.sarsa import SARSA
from rlsim.algorithms.td_control.sarsa_lambda import SARSA_LAMBDA
from rlsim.algorithms.td_control.tree_backup import TREE_BACKUP
from rlsim.algorithms.user_agent.trusted_files import agent_named, split_agent
from rlsim.core.algorithm import Algorithm, AlgorithmChoice
from rlsim.core.errors import InputError, did_you_mean
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS
from rlsim.worlds.continuous.simulator import Dynamics, Simulator

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (
        POLICY_EVALUATION,
        POLICY_ITERATION,
        VALUE_ITERATION,
        SOFT_VALUE_ITERATION,
        MC_PREDICTION,
        MC_OFF_POLICY_PREDICTION,
        TD_PREDICTION,
        N_STEP_TD,
        LAMBDA_RETURN,
        MC_EXPLORING_STARTS,
        MC_ON_POLICY,
        MC_OFF_POLICY,
        SARSA,
        EXPECTED_SARSA,
        Q_LEARNING,
        DOUBLE_Q_LEARNING,
        N_STEP_SARSA,
        TREE_BACKUP,
        SARSA_LAMBDA,
        DYNA_Q,
        PRIORITIZED_SWEEPING,
        RTDP,
        MCTS,
        EPSILON_GREEDY,
        UCB,
        THOMPSON,
        GRADIENT_BANDIT,
        GRADIENT_MC,
        SEMI_GRADIENT_TD,
        TRUE_ONLINE_TD,
        LSTD,
        TDC,
        EMPHATIC_TD,
        SEMI_GRADIENT_SARSA,
        TRUE_ONLINE_SARSA,
        SEMI_GRADIENT_Q_LEARNING,
        DIFFERENTIAL_SARSA,
        REINFORCE,
        ACTOR_CRITIC,
        PPO,
        GRPO,
        DPO,
        DQN,
        RLHF,
        *OPTIMIZERS,
    )
}

_BETWEEN_PARAMETERS = re.compile(r",(?!\s*[-−+.\d])")  # a comma before a number continues a list: weights=1,1,10


def choose(text: str, /, **more: Any) -> AlgorithmChoice:
    """The algorithm and parameters of `name:key=value,key=value`, with `more` parameters on top.

    The name may be the path of a student's file. It is not read here: see `rlsim.algorithms.user_agent.trusted_files`.
    """
    own = split_agent(text)
    name, listed = own or (part.strip() for part in text.partition(":")[::2])
    algorithm = agent_named(name) if own else ALGORITHMS.get(name.lower())
    if algorithm is None:
        raise InputError(f"there is no algorithm {name!r}. {did_you_mean(name, ALGORITHMS)}")
    given: dict[str, Any] = {}
    for item in filter(str.strip, _BETWEEN_PARAMETERS.split(listed)):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or key in given:
            problem = f"{key} is given twice" if equals else f"{item.strip()!r} has no value"
            raise InputError(f"{algorithm.name}: {problem}. Write parameters as in {name}:key=0.5,other=0.1.")
        given[key] = value
    given |= {key.rstrip("_"): value for key, value in more.items()}  # Python spells `lambda` as `lambda_`
    return AlgorithmChoice(algorithm, algorithm.parameters.checked(given, algorithm.name))


def world_defaults(choice: AlgorithmChoice, world: Dynamics | None) -> dict[str, Any]:
    """The parameters whose defaults on this world are not the standard ones. A world with faults is None."""
    algorithm = choice.algorithm
    if world is None or not isinstance(algorithm, WorldAlgorithm):
        return {}
    if isinstance(world, Simulator):
        defaults = algorithm.continuous_defaults(world)
    else:
        fits = world.pair_count and not world.why_no_table and not algorithm.why_unsupported(world)
        defaults = algorithm.defaults(WorldTraits(world)) if fits else {}
    given = choice.parameters.model_dump(exclude_unset=True)
    defaults = algorithm.defaults_beside(given, defaults, world)
    idle = choice.parameters.changed(**defaults | given).idle_knobs()
    return {key: value for key, value in defaults.items() if key not in idle}


def with_defaults(text: str, world: Dynamics | None) -> str:
    """The text with this world's defaults for the parameters that it leaves out.

    Call it where a user picks an algorithm. From then on they are ordinary parameters, which no edit changes.
    """
    choice = choose(text)
    defaults, given = world_defaults(choice, world), choice.parameters.model_dump(exclude_unset=True)
    return choice.changed(**defaults | given).spelled_out(defaults) if defaults else text


def choose_built_in(text: str, holder: str) -> AlgorithmChoice:
    """Like `choose`, but refuses a Python file. Use it on text from a `holder` such as a lesson, which is only data."""
    name = text.partition(":")[0].strip().lower()
    if name not in ALGORITHMS or split_agent(text):
        raise InputError(
            f"a {holder} holds only rlsim's own algorithms, not {text!r:.60}. {did_you_mean(name, ALGORITHMS)}"
        )
    return choose(text)
