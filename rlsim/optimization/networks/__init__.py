"""A small multilayer perceptron, with backpropagation."""
