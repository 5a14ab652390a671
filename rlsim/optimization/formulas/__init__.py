"""Typed formulas in x and y: parsing, differentiating and typesetting them."""
