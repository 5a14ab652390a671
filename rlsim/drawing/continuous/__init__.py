"""Drawing continuous worlds. Each system has a module with its `PAINTER`."""
