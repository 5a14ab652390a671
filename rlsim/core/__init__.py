"""What every other package builds on: errors, validated models, explanations and the shipped files."""
