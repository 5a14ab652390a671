"""The machinery behind `solve` and `evaluate`. Start reading at `equations`, and then `policy_iteration`.

The files here solve any small discounted world. `optimal_values` turns to `large` for speed, `undiscounted` deals with
γ = 1, and `precision` with worlds whose best actions do not show in the digits of a float.
"""
