"""rlsim: a simulator for teaching reinforcement learning."""
