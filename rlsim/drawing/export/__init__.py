"""Figures, and the PNG, SVG, PDF and GIF files made from them."""
