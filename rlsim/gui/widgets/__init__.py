"""Controls that panels and palettes share."""
