"""The machinery behind `solve` and `evaluate`. Start reading at `totals`."""
