"""One file for each optimizer: its parameters, its rule and its formula."""
