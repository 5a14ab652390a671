"""What other courses call the things that rlsim names. docs/glossary.md has the same table."""

SYNONYMS = {
    "gamma": ("discount", "discount factor", "discount rate"),
    "slip": ("noise", "slippery", "is slippery"),
    "step_reward": ("living reward", "step cost", "living cost"),
    "alpha": ("learning rate", "step size", "lr"),
    "lr": ("learning rate", "step size", "alpha"),
    "epsilon": ("exploration rate", "eps"),
    "lambda": ("trace decay",),
    "stay": ("stick", "stand"),
    "hit": ("twist", "draw"),
    "q-learning": ("sarsamax",),
}
