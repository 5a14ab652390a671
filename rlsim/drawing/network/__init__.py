"""A learner's network: its layers, its weights as lines, and what each unit does."""
