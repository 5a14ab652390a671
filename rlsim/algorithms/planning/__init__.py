"""Dynamic programming: sweeps over a known model."""
