"""One run of a learner or a planner, whose whole state is arrays."""
