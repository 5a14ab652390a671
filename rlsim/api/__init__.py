"""What Python users hold: worlds and results that can save and show themselves."""
