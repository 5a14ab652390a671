"""What the window observes: the document, the exact answer, the run and the session that bundles them."""
