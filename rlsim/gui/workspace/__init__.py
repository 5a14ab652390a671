"""The main page: the world on the left, the boards in the centre, the algorithm and its curves on the right."""
