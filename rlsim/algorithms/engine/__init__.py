"""The loops that every algorithm runs in, the records that they keep, and what explanations are made from."""
