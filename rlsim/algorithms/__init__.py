"""One file per algorithm, in folders by family, and the loops that they share."""
