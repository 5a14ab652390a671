"""The state of one window, with no widgets: the document, its exact answer, the run and the board."""
