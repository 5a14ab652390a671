"""The forms that show a linear method: its fit, its features and its differential values."""
