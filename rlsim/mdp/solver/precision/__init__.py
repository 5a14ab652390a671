"""Finding the best actions where their values differ by less than a float can show."""
