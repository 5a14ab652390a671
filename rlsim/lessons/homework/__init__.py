"""Homework: what is asked, the variants of its world, the worked answers and the key that marks them."""
