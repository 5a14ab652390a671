"""What every painter draws with: shapes, text, formulas, axes, callouts and 3D surfaces."""
