"""Optimizer rules, loss landscapes and the small network."""
