"""Exact answers from the solver: optimal values, a policy's values, and whether it is optimal."""
