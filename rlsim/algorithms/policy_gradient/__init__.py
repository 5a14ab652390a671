"""Learning the policy itself, as preferences between actions."""
