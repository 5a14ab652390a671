"""Temporal-difference control, which learns from each step by bootstrapping from its own estimates."""
